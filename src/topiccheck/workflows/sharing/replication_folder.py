"""A replication folder: all that a result rests on, and a script that remakes it. It names no place on this machine."""

import json
import os
import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from importlib import metadata
from pathlib import Path
from typing import Any

from topiccheck.checks.stored import Stored
from topiccheck.checks.study import Study
from topiccheck.corpus.types import Corpus
from topiccheck.ensemble.fit import has_other_sampler
from topiccheck.errors import InputError
from topiccheck.judgements.kept import latest_test
from topiccheck.judgements.reader import answers_to_pass_on
from topiccheck.notes import Note, announce, logger
from topiccheck.options import OF_ONE_MACHINE
from topiccheck.report.passed_on import LocalPaths, findings_to_pass_on
from topiccheck.report.prose.methods import write_methods
from topiccheck.store.coding import write_coding
from topiccheck.store.disk import explain_disk, file_checksum, keep_permissions
from topiccheck.store.packing import pack
from topiccheck.store.spreadsheet import UNENCODABLE
from topiccheck.workflows.asking.ask import ask
from topiccheck.workflows.asking.examine import up_to_date, versions
from topiccheck.workflows.fitting.other_words import cut_texts, word_options
from topiccheck.workflows.output import open_output
from topiccheck.workflows.sharing.needed import only_needed, withheld_rows
from topiccheck.workflows.sharing.remake import (
    ANSWERS,
    CODING,
    DOCUMENTS,
    EMBEDDINGS,
    MODEL,
    RECORD,
    TABLES,
    TOKENS,
    WORDS,
    checksums,
    find_documents,
)

PACKAGE = Path(__file__).parents[2]
_NAMING_FILES = ("meta", "word_list", "embeddings")
_CONTENTS = {
    "replicate.py": "The script.",
    TABLES: "The study's tables, which the remade ones are compared with.",
    RECORD: "Every option, with the names, themes, divided topics and topics set aside. Also the versions, and each "
    "file's SHA-256.",
    DOCUMENTS: "A line for each document or part: the columns that the study used, its use, a checksum, where any "
    "repeated blocks stand and, if it may be shared, its text.",
    WORDS: "The rules by which texts became words, with the stop words and phrases, and the vocabulary.",
    CODING: "The samples that were drawn, and each coder's codes.",
    ANSWERS: "What a language model was asked, and what it answered. The script uses these answers, and calls nothing.",
    EMBEDDINGS: "Each document's vector, from which the subjects were learned.",
    TOKENS: "The documents' words, since they cannot be made from this folder's texts by topiccheck's rules alone.",
    MODEL: "The model, which came from another tool or an earlier release. The script checks it, with no new fit.",
    "methods.txt": "A methods paragraph, its appendix and its references.",
    "references.bib": "The same references as BibTeX.",
    "requirements.txt": "The versions of the libraries.",
    "topiccheck.zip": "The source of topiccheck as it was used. The script needs no other copy.",
}


def export_replication(study: Study, folder: Path) -> None:
    with explain_disk(folder):
        _require_free(folder)
        if not study.answers or study.fit.stored.verdicts:
            text = (
                "This result is from an earlier release. The folder has its tables and verdicts as they are made today."
            )
            announce([Note.warning("remade-by-todays-rules", text)])
        if not study.answers or study.fit.stored.tables:
            study = ask(replace(study, fit=replace(study.fit, stored=Stored())), {})
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            draft = Path(scratch, "replication")
            (draft / TABLES).mkdir(parents=True)
            _write(up_to_date(study), draft, Path(scratch, "result"))
            folder.mkdir(exist_ok=True)
            for name in _files(folder):
                keep_permissions(folder / name, draft / name)
                (folder / name).unlink()
            (folder / TABLES).mkdir(exist_ok=True)
            for name in _files(draft):
                shutil.move(draft / name, folder / name)
    logger.info("Run %s to remake the tables. %s says how.", folder / "replicate.py", folder / "README.md")


def _require_free(folder: Path) -> None:
    """An earlier replication folder may be replaced, if nothing in it has changed."""
    if folder.is_file():
        raise InputError(f"{folder} is a file, and a replication needs several. Give --out the name of a folder.")
    ours = {}
    with suppress(OSError, ValueError, LookupError, TypeError):
        ours = json.loads((folder / RECORD).read_bytes())["files"] | {RECORD: file_checksum(folder / RECORD)}
    for name in _files(folder):
        if name not in ours or ours[name] != file_checksum(folder / name):
            raise InputError(f"{folder} holds {name}, which is not as an export wrote it. Choose another --out.")


def _files(folder: Path) -> Iterator[str]:
    return (path.relative_to(folder).as_posix() for path in sorted(folder.rglob("*")) if path.is_file())


def _write(study: Study, draft: Path, scratch: Path) -> None:
    paths, withheld = LocalPaths.of(study), withheld_rows(study)
    study = only_needed(replace(study, findings=findings_to_pass_on(study, paths)), withheld)
    corpus = study.corpus
    with open_output(scratch) as output:
        output.publish(study)
    for table in scratch.glob("*.csv"):
        _remove(paths, table.rename(draft / TABLES / table.name))
    _write_corpus(corpus, draft, _is_cut_by_rules(study) and not (withheld.any() and corpus.texts), paths)
    if not _can_fit_again(study):
        pack(study.ensemble, draft / MODEL)
    if any(vars(study.coding).values()):
        write_coding(study.coding, draft / CODING)
        _remove(paths, draft / CODING)
    if answers := answers_to_pass_on(study.topics, study.fit.passages):
        (draft / ANSWERS).write_bytes(json.dumps(answers).encode())
        _remove(paths, draft / ANSWERS)
    for vectors in study.fit.embeddings.values() if study.options.embeddings else ():
        pack({"vectors": vectors}, draft / EMBEDDINGS)
    methods = write_methods(study)
    texts = {"methods.txt": methods.text, "references.bib": methods.bibtex, "requirements.txt": _requirements(study)}
    for name, text in texts.items():
        (draft / name).write_bytes(text.encode(errors=UNENCODABLE))
    _remove(paths, draft / "methods.txt")
    shutil.copyfile(PACKAGE / "cli" / "replicate.py", draft / "replicate.py")
    _write_source(draft / "topiccheck.zip")
    (draft / "README.md").write_bytes(_readme(study, draft).encode(errors=UNENCODABLE))
    record = {
        "described": paths.removed(study.fit.about),
        "options": paths.removed(_options(study)),
        "added_columns": list(corpus.added),
        "versions": versions(),
        "files": {name: file_checksum(draft / name) for name in _files(draft)},
    }
    (draft / RECORD).write_bytes(json.dumps(record, indent=1, ensure_ascii=False).encode(errors=UNENCODABLE))


def _can_fit_again(study: Study) -> bool:
    """Whether this release made the fit, and so would make it again. If not, the folder must hold the model itself."""
    about = study.fit.about
    is_ours = "source" not in about and about.get("fitted_with") == versions()["topiccheck"]
    return is_ours and not has_other_sampler(study.corpus.tokens, study.options, about)


def _is_cut_by_rules(study: Study) -> bool:
    rules = study.corpus.rules
    return rules is not None and rules["origin"] == "texts" and not study.options.tokenizer


def _options(study: Study) -> dict[str, Any]:
    """Return the options to record. Lists of words replace their files, and other files keep only their names."""
    values = study.options.updated(word_options(study.options, study.corpus) | dict.fromkeys(OF_ONE_MACHINE)).record()
    values |= study.topics.as_options() | {"names": dict(enumerate(study.topics.names))}
    for name in _NAMING_FILES:
        if isinstance(value := values[name], list):
            values[name] = [Path(item).name if os.path.isabs(str(item)) else item for item in value]
        elif isinstance(value, str) and (name != "embeddings" or os.path.isabs(value)):
            values[name] = Path(value).name
    return values


def _write_corpus(corpus: Corpus, draft: Path, by_rules: bool, paths: LocalPaths) -> None:
    documents = [
        {"columns": columns, "source": source, "use": "none"}
        for columns, source in zip(paths.removed(corpus.table.to_dict("records")), corpus.source.tolist(), strict=True)
    ]
    for row, *span in [] if corpus.uncounted is None else corpus.uncounted.tolist():
        documents[row].setdefault("uncounted", []).append(span)
    uses = {
        "model": (corpus.rows, corpus.tokens, corpus.excerpts),
        "holdout": (corpus.holdout_rows, corpus.holdout, None),
    }
    for use, (rows, tokens, excerpts) in uses.items():
        known = None if tokens is None else checksums(tokens, corpus.vocabulary, excerpts)
        for row in () if rows is None else rows:
            documents[row] |= {"use": use, "checksum": known and next(known)}
    if corpus.texts is not None:
        texts = corpus.texts.take(range(len(documents)))
        documents = [one | {"text": text} for one, text in zip(documents, texts, strict=True)]
        try:
            if by_rules and corpus.rules:
                cut = cut_texts(texts, corpus.vocabulary, corpus.rules, corpus.uncounted)
                find_documents(cut, [one for one in documents if one["use"] != "none"])
        except InputError:  # as for lists of words that hold spaces
            by_rules = False
    if not by_rules:
        pack({"tokens": corpus.tokens, "holdout": corpus.holdout, "excerpts": corpus.excerpts}, draft / TOKENS)
        if corpus.texts is None and corpus.tokens is not None:
            text = f"{TOKENS} holds each document's words, since the texts alone would not give them again."
            announce([Note.warning("words-passed-on", text)])
    with open(draft / DOCUMENTS, "wb") as file:
        file.writelines(f"{json.dumps(one, ensure_ascii=False)}\n".encode(errors=UNENCODABLE) for one in documents)
    words = {"rules": corpus.rules, "vocabulary": corpus.vocabulary}
    (draft / WORDS).write_bytes(json.dumps(words, ensure_ascii=False, indent=0).encode(errors=UNENCODABLE))


def _remove(paths: LocalPaths, file: Path) -> None:
    if paths.shortened:
        file.write_bytes(paths.removed(file.read_bytes().decode()).encode())


def _write_source(path: Path) -> None:
    """Zip our source with fixed dates, so that two exports are alike, and with the metadata that gives its version."""
    about = metadata.distribution("topiccheck")
    with zipfile.ZipFile(path, "w") as archive:
        for name in _files(PACKAGE):
            if "__pycache__" not in name:
                archive.writestr(
                    zipfile.ZipInfo(f"topiccheck/{name}"), (PACKAGE / name).read_bytes(), zipfile.ZIP_DEFLATED
                )
        described = f"Metadata-Version: 2.1\nName: topiccheck\nVersion: {about.version}\nLicense: MIT\n"
        archive.writestr(zipfile.ZipInfo(f"topiccheck-{about.version}.dist-info/METADATA"), described)


def _requirements(study: Study) -> str:
    """The installed version of each dependency, and of those of the extras that the study used."""
    extras = {"cjk": (study.corpus.rules or {}).get("segmented")}
    pins = {}
    for requirement in metadata.requires("topiccheck") or ():
        name, extra = re.split(r"[^\w.-]", requirement)[0], re.search(r"extra == .(\w+)", requirement)
        if extra is None or extras.get(extra[1]):
            with suppress(metadata.PackageNotFoundError):
                pins[name] = f"{name}=={metadata.version(name)}\n"
    return "".join(pins.values())


def _readme(study: Study, draft: Path) -> str:
    title, python = study.findings.summary.get("title"), versions()["python"].rpartition(".")[0]
    needs_input = study.corpus.texts is None and not (draft / TOKENS).exists()
    lines = [
        f"# Replication of a topic model{f' of {title}' if title else ''}\n",
        f"With Python {python}, best in a new environment, run these in this folder:\n",
        "    python -m pip install -r requirements.txt",
        f"    python replicate.py{' INPUT' if needs_input else ''}\n",
        "The script makes every table again, with a report, in the folder `remade`, and says whether each matches. A "
        "fit takes as long as it did at first. Another kind of processor may round differently, and then finds "
        "another, equally valid model.\n",
    ]
    if needs_input:
        lines.append("The texts are not in this folder. INPUT is their file or folder, which the checksums must fit.\n")
    if latest_test(study.topics):
        lines.append(
            "The script does not repeat the test of robustness that methods.txt describes, which takes four more fits. "
            "For that, install topiccheck, and then run `topiccheck compare remade --out robustness`.\n"
        )
    if study.options.subset:
        lines.append(
            "The study's question keeps only some rows. The topics were fitted on the others too, so this folder has "
            "their counted words and the columns that were asked about. It has their texts only if they were coded.\n"
        )
    rows = [f"| `{name}` | {text} |" for name, text in _CONTENTS.items() if name == RECORD or (draft / name).exists()]
    return "\n".join([*lines, "| File | Holds |", "|---|---|", *rows, ""])
