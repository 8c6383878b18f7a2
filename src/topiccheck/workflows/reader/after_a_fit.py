"""Using a reader in an audit or a check. The fit is saved first, so that a failing server cannot lose it."""

import os
from collections.abc import Callable
from typing import Any

from topiccheck.errors import InputError
from topiccheck.notes import Note, Progress, announce
from topiccheck.workflows.reader.consult import OF_A_READER, accepts_names, reader_of
from topiccheck.workflows.reader.readers import ModelReader
from topiccheck.workflows.result import Result


def fit_and_read(
    fit: Callable[[dict[str, Any]], Result],
    options: dict[str, Any],
    out: str | os.PathLike[str] | None,
    progress: Progress | None,
) -> Result:
    """Call `fit` without the reader's options, and then ask its result with those."""
    later = {name: options[name] for name in OF_A_READER if options.get(name) is not None}
    later |= {"names": options["names"]} if accepts_names(options) else {}
    reader = reader_of(later)
    if reader and options.get("no_texts"):
        raise InputError(
            "A language model needs the whole texts. Leave out --no-texts, and add it once they are coded."
        )
    if isinstance(reader, ModelReader):
        reader.server.models()  # a wrong address or key is refused before the fit
    result = fit({name: value for name, value in options.items() if name not in later})
    if not later:
        return result
    if out is not None:
        (result := result.ask(progress=progress, **later)).save(out)
        return result
    try:
        return result.ask(progress=progress, **later)
    except InputError as error:  # only the result holds the fit and the answers, so it must be returned
        text = f"The reader did not finish. {error} To go on, give this result's ask the same reader."
        announce([Note.warning("reader-unfinished", text)])
        return result
