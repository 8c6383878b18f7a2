"""Which topics of a topic model can be trusted, and why.

The names in __all__ are the public interface. The modules behind them are private.
"""

import importlib
from typing import TYPE_CHECKING, Any

from topiccheck.errors import InputError

if TYPE_CHECKING:
    from topiccheck.workflows.comparing.compare import compare
    from topiccheck.workflows.comparing.comparison import Comparison
    from topiccheck.workflows.drift import drift
    from topiccheck.workflows.fitting.audit import audit
    from topiccheck.workflows.fitting.check import check
    from topiccheck.workflows.fitting.demo import demo
    from topiccheck.workflows.result import Result, load
    from topiccheck.workflows.stability import stability
    from topiccheck.workflows.transformer import TopicTransformer

__all__ = [
    "Comparison",
    "InputError",
    "Result",
    "TopicTransformer",
    "audit",
    "check",
    "compare",
    "demo",
    "drift",
    "load",
    "stability",
]

_MODULES = {
    "Comparison": "comparing.comparison",
    "Result": "result",
    "TopicTransformer": "transformer",
    "audit": "fitting.audit",
    "check": "fitting.check",
    "compare": "comparing.compare",
    "demo": "fitting.demo",
    "drift": "drift",
    "load": "result",
    "stability": "stability",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command's help appears at once."""
    if name == "__version__":
        return importlib.import_module("importlib.metadata").version(__name__)
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.workflows.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
