"""The one error that a user can cause, and mend."""

import importlib
from types import ModuleType


class InputError(ValueError):
    """A mistake in the input or the options. The message gives the cause, the place and the remedy."""


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(
            f'{purpose} needs the "{extra}" extra. In your copy of topiccheck, run: pip install ".[{extra}]"'
        ) from error
