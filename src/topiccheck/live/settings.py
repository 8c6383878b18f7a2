"""The view in which a finished study gets its dates, its groups and the other options of its question."""

from typing import Any

from topiccheck.checks.study import Study
from topiccheck.corpus.columns import find_column
from topiccheck.live.pages import template
from topiccheck.live.snapshot import Snapshot
from topiccheck.options import CALENDAR_PERIODS
from topiccheck.questions.evidence import OUR_COLUMNS
from topiccheck.report.page.shell import render_fragment

# The options that the form has. Some are typed as a list, with semicolons between.
_TYPED_LISTS = ("where", "not_missing")
_OF_COLUMNS = ("time", "by", "unit", "weights", "label", "cite")
SETTINGS = (*_OF_COLUMNS, *_TYPED_LISTS, "date_format", "period", "per", "effects", "decimal")


def settings_view(now: Snapshot, _: Any) -> str:
    study = now.study
    columns = [name for name in map(str, study.corpus.table) if name not in (*OUR_COLUMNS, "holdout")]
    values = _values(study)
    # An option may spell its column in another case than the table does.
    for name in _OF_COLUMNS:
        values[name] = [find_column(columns, value) or value for value in values[name]]
    return render_fragment(
        template("settings.html"),
        values=values,
        columns=columns,
        periods=CALENDAR_PERIODS,
        summary=study.findings.summary,
    )


def changed_settings(sent: dict[str, list[str]]) -> dict[str, Any]:
    """Return the arguments of `ask` for the fields that the user changed. An empty one clears its option."""
    given: dict[str, Any] = {}
    for name in (name for name in SETTINGS if name in sent):
        typed = [part for value in sent[name] for part in value.split(";")] if name in _TYPED_LISTS else sent[name]
        values = [value.strip() for value in typed if value.strip()]
        given[name] = (values if name in (*_TYPED_LISTS, "by", "cite") else "".join(values)) or None
    return given


def _values(study: Study) -> dict[str, list[str]]:
    values = {name: getattr(study.options, "subset" if name == "where" else name) for name in SETTINGS}
    lists = {name: value if isinstance(value, tuple) else [value] for name, value in values.items()}
    return {name: [str(one) for one in own if one is not None] for name, own in lists.items()}
