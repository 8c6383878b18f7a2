"""What a sample can be expected to show, and how much of it is left to code. Nothing here needs a learner."""

from topiccheck.checks.study import Study
from topiccheck.checks.subjects.draw import margin, random_sample
from topiccheck.corpus.columns import counted


def work_left(study: Study) -> str:
    """Return a sentence or two on how much is left to code, and on what that will gain."""
    coding, passages = study.coding, len(study.corpus.rows)
    drawn, done = len(coding.drawn), len(coding.drawn & coding.coded)
    if not drawn:
        return "No passages have been drawn yet."
    counting = len(random_sample(coding.draws, coding.coded).ids)
    now, then = (100 * margin(max(count, 1), 0.05, passages) for count in (counting, drawn))
    if done == drawn:
        return f"All {drawn:,} are coded. A subject that fills 5% of the text is measured to about ±{now:.1f} points."
    return (
        f"{counted(drawn - done, 'passage')} of {drawn:,} still to code. With them, a subject that fills 5% of the "
        f"text is measured to about ±{then:.1f} points."
    )
