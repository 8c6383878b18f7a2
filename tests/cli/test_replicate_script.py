import pytest

from topiccheck import InputError
from topiccheck.cli.replicate import run


@pytest.mark.parametrize("error", [InputError("No texts."), OSError("No space left on device"), MemoryError()])
def test_tables_that_could_not_be_made_are_not_said_to_differ(error, tmp_path, monkeypatch, capsys):
    def remake(*arguments):
        raise error

    monkeypatch.setattr("topiccheck.workflows.sharing.remake.remake", remake)
    assert run(tmp_path, []) == 2
    assert capsys.readouterr().err.startswith(f"Error: {error}")
