"""The files that a user drops on the page. They come in pieces, which go straight into the study's folder."""

import re
from pathlib import Path, PurePosixPath

from topiccheck.errors import InputError
from topiccheck.live.folders import PLAN_FILE, new_folder, read_plan, write_json
from topiccheck.live.studies import change_entry
from topiccheck.store.disk import explain_disk
from topiccheck.store.folder import DROPPED_FILES

MOST_BYTES, MOST_FILES = 2 * 10**9, 50_000
LARGEST_REQUEST = 2**25  # bytes, which the server holds in memory
_UNFIT = re.compile(r'[\x00-\x1f\\:*?"<>|\ud800-\udfff]')  # for a file's name, on one system or another
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


class Upload:
    """Only the files that were announced can be written, and only up to the sizes that were announced."""

    def __init__(self, root: Path, files: list[tuple[str, int]]) -> None:
        names, self._sizes = [safe_name(name) for name, _ in files], [max(0, int(size)) for _, size in files]
        if not files:
            raise InputError("No file was chosen.")
        if sum(self._sizes) > MOST_BYTES or len(files) > MOST_FILES:
            raise InputError(
                f"The page takes up to {MOST_BYTES / 10**9:g} GB in {MOST_FILES:,} files, and this is "
                f"{sum(self._sizes) / 10**9:,.2f} GB in {len(files):,}. Compress them into a zip file. "
                "The manual says how to study larger corpora from a terminal."
            )
        if len({str(name).casefold() for name in names}) < len(names):
            raise InputError("Several of these files have one name. Rename them, or choose the folder they are in.")
        tops = {name.parts[0] for name in names}
        stem = re.sub(r"[^\w]+", "-", tops.pop().partition(".")[0])[:40].strip("-") if len(tops) == 1 else ""
        self.folder = new_folder(root, "study" if stem.lower() in ("", "store") else stem)
        self._paths = [self.folder / DROPPED_FILES / name for name in names]
        self._missing = set(range(len(files)))

    def add(self, number: int, start: int, piece: bytes) -> bool:
        """Append a piece to a file, and return whether all files are now whole. Only then is the folder a study."""
        if number not in self._missing or start + len(piece) > self._sizes[number]:
            raise InputError("More was sent than the files' sizes allow. Choose them again.")
        path = self._paths[number]
        with explain_disk(path, "Then choose the files again."):
            path.parent.mkdir(parents=True, exist_ok=True)
            with open(path, "ab") as file:
                if file.tell() != start:
                    raise InputError(f"A piece of {path.name} was lost. Choose the files again.")
                file.write(piece)
        if start + len(piece) == self._sizes[number]:
            self._missing.discard(number)
        if not self._missing and not read_plan(self.folder):
            write_json(self.folder / PLAN_FILE, {"kind": "audit"})
            change_entry(self.folder)  # which records when it was started
        return not self._missing


def safe_name(name: str) -> PurePosixPath:
    parts = [_UNFIT.sub("_", part).rstrip(" .") for part in name.split("/")]
    if not all(parts):
        raise InputError(f'"{name}" is not the name of a file within a folder.')
    return PurePosixPath(*(f"_{part}" if _DEVICE.fullmatch(part) else part for part in parts))


def uploaded(study: Path) -> Path:
    """The one file or folder that was chosen, or else the folder that holds them all."""
    chosen = list((study / DROPPED_FILES).glob("*"))
    return chosen[0] if len(chosen) == 1 else study / DROPPED_FILES
