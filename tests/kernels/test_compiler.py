import re
from pathlib import Path

from topiccheck.kernels import compiler


def test_kernels_use_only_the_files_that_the_cache_watches():
    allowed = {"compiler.py", *compiler.SHARED}
    used = {
        f"{name}.py"
        for path in Path(compiler.__file__).parent.glob("*.py")
        for name in re.findall(r"topiccheck\.kernels(?:\.| import )(\w+)", path.read_text("utf-8"))
    }
    assert used == allowed
