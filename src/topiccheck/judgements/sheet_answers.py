"""What a sheet's rows answer: which subjects each was asked about, and what an empty row means."""

from collections.abc import Collection
from dataclasses import replace

from topiccheck.corpus.columns import counted, listing
from topiccheck.errors import InputError
from topiccheck.judgements.codebook import Answers, Codebook
from topiccheck.judgements.coding import OFFERED, STRAY_PART, STRAY_ROWS, Coding
from topiccheck.judgements.log import Log
from topiccheck.judgements.sheet_columns import EMPTY_IS_NONE, EMPTY_IS_UNREAD
from topiccheck.judgements.sheets import Sheet
from topiccheck.judgements.spellings import subject_key
from topiccheck.notes import Note

MANY_NOES = 30  # coded passages without a single tick, from which we ask whether that is meant


def with_empty_rows(sheet: Sheet, queue: list[str], coded_before: Collection[str], notes: list[Note]) -> Sheet:
    """Settle whether empty rows among the coded ones are unread or about nothing, or refuse if the sheet does not say.

    A sheet may have been sorted, so the order of the draw counts as well as that of the rows. Empty rows at the end of
    the draw are unread. So are those at the end of the sheet, if it says none elsewhere.
    """

    def gaps_in(rows: list[str]) -> tuple[list[str], bool]:
        """Return the empty rows among the filled ones, and whether they are more than a stray few."""
        filled = [at for at, passage in enumerate(rows) if passage in sheet.codes or passage in sheet.marked]
        span = rows[0 if sheet.empty_is else filled[0] : filled[-1] + 1] if filled else []
        gaps = [passage for passage in span if passage not in sheet.codes and passage not in coded_before]
        return gaps, len(gaps) > max(STRAY_ROWS, STRAY_PART * len(span))

    (empty, many), on_the_sheet = gaps_in(sheet.rows), set(sheet.rows)
    if on_the_sheet <= set(queue):
        as_drawn = gaps_in([passage for passage in queue if passage in on_the_sheet])
        if len(as_drawn[0]) < len(empty) or (not many and all(sheet.codes.values())):
            empty, many = as_drawn
    if sheet.empty_is == EMPTY_IS_NONE:
        text = (
            f"{sheet.place} says that its {counted(len(empty), 'empty row')} among the coded ones are about no subject."
        )
        notes.append(Note.choice("empty-rows-none", text))
        return replace(sheet, codes=sheet.codes | {passage: [] for passage in empty})
    if many and not sheet.empty_is:
        raise InputError(
            f"{sheet.place} has {counted(len(empty), 'empty row')} among its coded ones ({listing(empty, 3)}). Were "
            f'they read, and about no subject? Then write "{EMPTY_IS_NONE}" under "subjects" in the last empty row '
            f'that was read. If they were not read, write "{EMPTY_IS_UNREAD}" in one of them. Then give the sheet '
            "again. Nothing was changed."
        )
    return sheet


def require_a_tick(sheet: Sheet, coded_before: Collection[str]) -> None:
    """Refuse a sheet whose many new rows all say none, unless it says that this is meant.

    Such a sheet may have lost its ticks, or been filled down unread. Its noes would be averaged with others' yeses.
    """
    new = [passage for passage in sheet.rows if passage in sheet.codes and passage not in coded_before]
    if len(new) >= MANY_NOES and not any(sheet.codes.values()) and sheet.empty_is != EMPTY_IS_NONE:
        whose = f' of "{sheet.coder}"' if sheet.coder else ""
        raise InputError(
            f"{sheet.place} gives no subject to any of the {len(sheet.codes):,} coded passages{whose}. Were they all "
            f'read, and about no subject? Then write "{EMPTY_IS_NONE}" under "subjects" in the last row that was read, '
            "and give the sheet again. Nothing was changed."
        )


def answers_on(
    sheet: Sheet, log: Log, coding: Coding, book: Codebook, listed: dict[str, str], notes: list[Note]
) -> dict[str, tuple[Answers, set[str]]]:
    """Return for each coded passage its answers, and which of its subjects the coder gave without being asked.

    A row was asked about the subjects in its cell `asked`, or else those that were offered when it was drawn. Any other
    subject was asked from the first passage that has it, in the order drawn. Passages that were not drawn have no such
    order, and were asked about all of their table's subjects. `listed` has those that the table describes.
    """
    offered = dict[str, dict[str, str]]()
    for draw in coding.draws:
        offered = dict.fromkeys(draw.ids, log.values(OFFERED).get((draw.name,), {})) | offered
    names = _Names(book, listed, sheet.used)
    place = {passage: at for at, passage in enumerate(coding.queue)}
    so_far, late, found = set[str](), dict[str, int](), dict[str, tuple[Answers, set[str]]]()
    for passage in sorted(sheet.codes, key=lambda passage: place.get(passage, len(place))):
        then = offered.get(passage, {})
        if passage in sheet.asked:
            recorded = {names.as_offered(name, then) for name in sheet.asked[passage]}
        else:
            recorded = set(listed.values()) or {names.as_offered(name, then) for name in then}
        ticked = {names.as_typed(name, then) for name in sheet.codes[passage]}
        so_far |= (ticked | {names.as_typed(name, then) for name in sheet.crossed.get(passage, ())}) - recorded
        if passage not in sheet.asked and passage not in place:
            so_far |= {names.as_typed(name, then) for name in sheet.used}
        if sheet.only_columns:  # a subject without a column of its own could not be ticked
            recorded &= {names.as_typed(name, then) for name in sheet.used}
        late = {one: len(found) for one in so_far - recorded} | late
        yes = {whole for one in ticked for whole in book.successors(one)}
        # A tick for a merged subject does not say which of its parts it is for.
        asked = [one for one in sorted(recorded | so_far) if one in yes or ticked.isdisjoint(book.successors(one))]
        found[passage] = {one: one in yes for one in asked}, ticked - recorded
    if later := [f'"{book.name(one)}" ({before:,})' for one, before in sorted(late.items()) if before]:
        text = (
            f"{sheet.place} has subjects that it did not begin with. Each counts from the first passage that has it, "
            f"and is not asked on so many before: {listing(later, 40)}. If the coder looked for one there too, add it "
            'to those rows in a column "asked". Or go back through them in the page of topiccheck open.'
        )
        notes.append(Note.choice("subjects-begun-later", text))
    return found


class _Names:
    """The subjects that a sheet's names stand for, although they may have been renamed since it was written."""

    def __init__(self, book: Codebook, listed: dict[str, str], used: Collection[str]) -> None:
        self._book, self._listed, self._used = book, listed, set(map(subject_key, used))

    def as_offered(self, name: str, offered: dict[str, str]) -> str:
        if one := self._listed.get(subject_key(name)):
            return one
        return offered[name] if offered.get(name, "") in self._book else self._today(name)

    def as_typed(self, name: str, offered: dict[str, str]) -> str:
        """Return the subject that a coder meant by a name.

        If the sheet also uses that subject's new name, its coder knew of the change, and meant today's subject.
        """
        one = self.as_offered(name, offered)
        today = subject_key(self._book.name(self._book.current(one)))
        knows = today != subject_key(name) and today in self._used and subject_key(name) not in self._listed
        return self._today(name) if knows else one

    def _today(self, name: str) -> str:
        return self._book.find(name) or self._book.add(name)
