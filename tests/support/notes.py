"""Finding notes by their codes, so that no test depends on our wording."""


def codes(source):
    """The codes of the notes in a result, in anything with `.notes`, in a list of notes, or in pytest's caplog."""
    return [code for code, _ in _notes(source)]


def note(source, code):
    """The text of the only note with this code, in which a test can look for the figures and names that it gives."""
    [text] = {text for own, text in _notes(source) if own == code}
    return text


def _notes(source):
    if hasattr(source, "get_records"):
        return [(getattr(record, "code", ""), record.getMessage()) for record in source.records]
    if hasattr(source, "run_shares"):
        return [(one.get("code"), one["text"]) for one in source.summary["notes"]]
    return [(one.code, one.text) for one in getattr(source, "notes", source)]
