"""The addresses that the page asks for. Each names its folder in `result`, so that every tab can have its own."""

import base64
import io
import json
import shutil
import threading
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from flask import Blueprint, Flask, Response, abort, current_app, jsonify, request, send_file
from werkzeug.exceptions import BadRequest, HTTPException

from topiccheck.checks.study import Study
from topiccheck.checks.subjects.planning import work_left
from topiccheck.corpus.columns import counted
from topiccheck.errors import InputError
from topiccheck.live import files, preview, studies, uploads
from topiccheck.live.answers import ask_view
from topiccheck.live.findings import findings_document, findings_view
from topiccheck.live.fits import Fits
from topiccheck.live.folders import Home, new_folder, read_plan, within
from topiccheck.live.guards import guard
from topiccheck.live.jobs import Jobs
from topiccheck.live.messages import said
from topiccheck.live.pages import template
from topiccheck.live.reader import Readings, reader_page
from topiccheck.live.saved import Saved
from topiccheck.live.settings import settings_view
from topiccheck.live.sheets import coder_page, keep_work, queue_of, sheet_for, sheets_of
from topiccheck.live.snapshot import MOST_AT_ONCE, Snapshot
from topiccheck.live.steps import take_step
from topiccheck.notes import Progress
from topiccheck.report.page.coder import render_coder
from topiccheck.report.page.shell import render_fragment
from topiccheck.report.prose.robustness import is_current
from topiccheck.store.disk import explain_disk
from topiccheck.store.folder import DROPPED_FILES, has_result
from topiccheck.workflows.asking.ask import ask
from topiccheck.workflows.fitting.other_words import why_no_other_words
from topiccheck.workflows.output import RESULT_FILES

routes = Blueprint("live", __name__)


class Served:
    """What the server keeps from one request to the next."""

    def __init__(self, root: Path) -> None:
        self.home, self.jobs = Home(root.resolve()), Jobs()
        self.fits, self.uploads = Fits(self.home, self.jobs), dict[str, uploads.Upload]()
        self.opened, self._lock = dict[Path, Saved](), threading.Lock()
        self.readings = Readings(self.jobs)

    def saved(self, folder: Path) -> Saved:
        with self._lock:
            if folder not in self.opened:
                self.opened[folder] = Saved(folder, lambda: self._other_fits(folder))
            return self.opened[folder]

    def _other_fits(self, folder: Path) -> list[Path]:
        study = self.home.study_of(folder)
        fits = [study, *(one for one in self.home.below(study) if self.home.study_of(one) == study)]
        return [one for one in fits if one != folder]


def make_app(served: Served, token: str) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["served"] = served
    app.json.sort_keys = False  # type: ignore[attr-defined]
    guard(app, token)
    app.register_blueprint(routes)
    return app


@routes.app_errorhandler(InputError)
@routes.app_errorhandler(HTTPException)
def _explain(error: Exception) -> Response:
    """As plain text, since a message may quote the user's."""
    text, status = (error.description, error.code) if isinstance(error, HTTPException) else (str(error), 400)
    message = said(text or "", _served().home.root)
    if request.headers.get("Accept") == "application/json":  # the page's scripts, which show its controls
        return Response(json.dumps(message), status, mimetype="application/json")
    return Response(message["text"].encode(errors="replace"), status, mimetype="text/plain")


def _served() -> Served:
    return current_app.config["served"]


def _folder() -> Path:
    return _served().home.folder(request.args.get("result", "."))


def _saved() -> Saved:
    return _served().saved(_folder())


def _snapshot() -> Snapshot:
    """Of the version that the page shows. After any other answer it would mix two results."""
    now = _saved().now()
    if request.args.get("version", now.version) != now.version:
        abort(409, "The result has changed. Reload the page.")
    return now


def _title() -> str:
    return studies.read_entry(_served().home.study_of(_folder()))["title"]


class _Body(dict[str, Any]):
    def __missing__(self, key: str) -> Any:
        raise InputError(f'The request lacks "{key}".')


def _body() -> _Body:
    if not isinstance(body := request.get_json(), dict):
        raise BadRequest
    return _Body(body)


def _job(work: Callable[[Progress], Any]) -> Response:
    return jsonify(_served().jobs.start(work).record(_served().home.root))


def _html(page: str) -> Response:
    return Response(page.encode(errors="replace"), mimetype="text/html")


@routes.get("/")
def _page() -> Response:
    served = _served()
    home, fits = served.home, served.fits
    if "result" not in request.args and not has_result(home.root) and not read_plan(home.root):
        listed = (fits.describe(study) | studies.describe_study(study) for study in home.below(home.root))
        return _start_page(None, sorted(listed, key=lambda study: -study["started"]), {})
    folder = _folder()
    entry = studies.read_entry(home.study_of(folder))
    if fits.state(folder) != "done":
        return _start_page(fits.describe(folder) | entry, fits.family(folder), read_plan(folder))
    if not has_result(folder):  # a comparison, whose file may come from anyone, so it gets no rights here
        response = _html(_comparison_page(folder))
        response.headers["Content-Security-Policy"] = "sandbox allow-scripts allow-downloads allow-modals"
        return response
    now = _saved().now()
    live = {
        "state": _saved().state(now),
        "title": entry["title"],
        "name": home.name(folder),
        "fits": fits.family(folder),
        "sheets": sheets_of(now.study),
        "files": files.described_files(folder),
        "has_start": not has_result(home.root),
        "other_words": not why_no_other_words(now.study),
    }
    with now.drawing:
        return _html(now.page.whole(template("live.html"), parcels={}, live=live))


def _comparison_page(folder: Path) -> str:
    """Return its report. A test of robustness also leads back to its study, and says if it no longer holds for that."""
    served, page = _served(), within(folder, "report.html").read_text("utf-8", "replace")
    if not has_result(tested := served.fits.earlier(folder)):
        return page
    current = not served.fits.was_tested_again(folder) and is_current(served.saved(tested).stored())
    back = urlencode(request.args.to_dict() | {"result": served.home.name(tested)})
    return page.replace("<main>", "<main>" + render_fragment(template("tested.html"), back=back, is_current=current), 1)


def _start_page(fit: dict[str, Any] | None, others: list[dict[str, Any]], plan: dict[str, Any]) -> Response:
    limits = {"gigabytes": uploads.MOST_BYTES / 10**9, "files": uploads.MOST_FILES}
    root = _served().home.root.name
    return _html(render_fragment(template("start.html"), fit=fit, others=others, plan=plan, root=root, limits=limits))


@routes.get("/job/<name>")
def _progress(name: str) -> Response:
    return jsonify((_served().jobs.get(name) or abort(404)).record(_served().home.root))


# Starting a study.


@routes.post("/upload")
def _announce_files() -> Response:
    served = _served()
    if has_result(served.home.root):
        raise InputError("This folder holds a study already. To start another, open topiccheck without one.")
    upload = uploads.Upload(served.home.root, _body()["files"])
    served.uploads[upload.folder.name] = upload
    return jsonify(upload.folder.name)


@routes.post("/piece")
def _take_piece() -> Response:
    upload = _served().uploads.get(request.args["result"]) or abort(404)
    return jsonify(upload.add(request.args.get("file", -1, int), request.args.get("start", 0, int), request.get_data()))


@routes.route("/study", methods=["POST", "DELETE"])
def _change_study() -> Response:
    """Rename a study of the start page's list, remove it from there or bring it back, or delete a removed one."""
    served, study = _served(), _folder()
    if has_result(served.home.root) or read_plan(served.home.root) or study not in served.home.below(served.home.root):
        raise InputError("This is not a study of the start page.")
    changes = {} if request.method == "DELETE" else _body()
    if "title" not in changes and served.fits.is_running(study):
        raise InputError("This study is being fitted. Open it and stop the fit first.")
    if request.method == "DELETE":
        for folder in [folder for folder in served.opened if folder.is_relative_to(study)]:
            served.opened.pop(folder).close()
        studies.delete_study(study)
    else:
        studies.change_entry(study, **{name: changes[name] for name in ("title", "removed") if name in changes})
    return jsonify(True)


@routes.post("/first-rows")
def _first_rows() -> Response:
    source = uploads.uploaded(_folder())
    return _job(lambda _: preview.first_rows(source))


@routes.post("/outlook")
def _outlook() -> Response:
    folder, choices = _folder(), _body()
    return _job(lambda progress: preview.outlook(uploads.uploaded(folder), folder, choices, progress))


@routes.post("/fit/<any(demo, audit, again, anew, without, resume):kind>")
def _fit(kind: str) -> Response:
    fits, body = _served().fits, _body()
    starts = {
        "demo": fits.demo,
        "audit": lambda: fits.audit(_folder(), body),
        "again": lambda: fits.again(_folder(), _saved().stored(), body),
        "anew": lambda: fits.anew(_folder()),
        "without": lambda: fits.without(_folder(), str(body.get("words") or "")),
        "resume": lambda: fits.run(_folder()),
    }
    return jsonify(_served().home.name(starts[kind]()))


@routes.route("/fit", methods=["GET", "DELETE"])
def _watch_or_stop() -> Response:
    job = _served().fits.latest.get(_folder())
    if job and request.method == "DELETE":
        job.stop()
    record = job.record(_served().home.root) if job else {}
    return jsonify(record | {"state": "running" if record.get("running") else _served().fits.state(_folder())})


# Reading a result.


@routes.get("/view")
def _view() -> Response:
    now, name = _snapshot(), request.args["name"]
    with now.drawing:
        return jsonify(now.page.view(name) if name in now.page.views else abort(404))


@routes.post("/own/<any(ask, findings, settings):name>")
def _own_view(name: str) -> Response:
    """A view that report.html lacks. The body has the settings in its address."""
    now, settings = _snapshot(), _body()
    view = {"ask": ask_view, "findings": findings_view, "settings": settings_view}[name]
    return _job(lambda _: view(now, settings))


@routes.post("/findings")
def _document() -> Response:
    saved, title = _saved(), _title()
    return _job(lambda _: base64.b64encode(findings_document(saved.now(), title)).decode())


@routes.get("/test")
def _test() -> Response:
    return jsonify(_served().fits.test_record(_folder()))


@routes.post("/own/refit")
def _refit_view() -> Response:
    study, home = _snapshot().study, _served().home
    first = home.study_of(_folder())
    shown = {"summary": study.findings.summary, "options": study.findings.summary["options"]}
    shown |= {"can_start": first != home.root, "uploaded": (first / DROPPED_FILES).is_dir()}
    return _job(lambda _: render_fragment(template("refit.html"), obstacle=why_no_other_words(study), **shown))


@routes.get("/data")
def _data() -> Response:
    now = _snapshot()
    with now.drawing:
        try:
            return jsonify(now.page.data(request.args["name"]))
        except KeyError:
            abort(404)


@routes.post("/read/<any(passages, rows, search, prepare):kind>")
def _read(kind: str) -> Response:
    now, asked = _snapshot(), _body()
    start = max(0, asked.get("from", 0))
    part, phrase = slice(start, start + min(asked.get("count", 10), MOST_AT_ONCE)), asked.get("phrase", "")
    if kind == "prepare":
        return _job(lambda _: now.prepare_search())
    if kind == "rows":
        return jsonify(now.rows(asked["first"], asked["last"]))
    if kind == "search":
        return jsonify(now.search(phrase, part, *(str(asked.get(name, "")) for name in ("period", "by", "group"))))
    periods, groups = asked.get("periods", []), asked.get("groups", [])
    return jsonify(now.passages(asked["measure"], asked["kind"], periods, groups, phrase, part))


@routes.get("/file/<name>")
def _file(name: str) -> Response:
    if name not in RESULT_FILES:
        abort(404)
    with _saved().written() if has_result(_folder()) else nullcontext(_folder()) as folder:
        content = path.read_bytes() if (path := within(folder, name)).is_file() else abort(404)
    return send_file(io.BytesIO(content), as_attachment=True, download_name=name)


# Changing it.


@routes.get("/state")
def _state() -> Response:
    return jsonify(_saved().state_once_saved())


@routes.post("/step")
def _step() -> Response:
    saved, step = _saved(), _body()
    return _job(lambda progress: saved.change(lambda study: take_step(study, step, progress)))


@routes.post("/<any(undo, redo):kind>")
def _undo(kind: str) -> Response:
    saved, which = _saved(), _body()["id"]
    return _job(lambda progress: saved.undo(which, progress, again=kind == "redo"))


@routes.post("/report")
def _report() -> Response:
    saved = _saved()
    return _job(lambda _: saved.write_files())


@routes.post("/zip/<any(results, replication):kind>")
def _zip(kind: str) -> Response:
    saved = _saved()
    if kind == "replication":
        return send_file(files.replication_zip(saved.now().study, saved.folder), "application/zip")
    saved.write_files()
    with saved.written() as folder:
        kept = {"findings.docx": findings_document(saved.now(), _title())} if saved.state()["kept"] else {}
        return send_file(files.results_zip(folder, kept), "application/zip")


# Coding.


@routes.post("/draw")
def _draw() -> Response:
    saved, asked = _saved(), _body()
    _snapshot()
    return _job(lambda _: sheet_for(saved, asked.get("topics", []), asked.get("count")))


@routes.get("/coder")
def _coder() -> Response:
    study = _saved().stored()
    if "offline" in request.args:
        return jsonify(render_coder(study, queue_of(study), "sheet"))
    return _html(coder_page(study, _folder(), request.args.get("sheet", 0, int)))


@routes.post("/work")
def _work() -> Response:
    sent = request.get_json()
    try:
        return jsonify(keep_work(_saved(), sent["coder"], sent["edits"], sent["passages"]))
    except (KeyError, TypeError) as error:
        raise InputError(f"This is not a coder's work as the page sends it ({error}). Reload the page.") from error


@routes.get("/reader")
def _reader() -> Response:
    return _html(reader_page(_saved().stored()))


@routes.post("/reader/<any(models, view, name, try, code, watch, stop, accept, drop):action>")
def _use_reader(action: str) -> Response:
    job = _served().readings.job(_saved(), action, _body())
    return jsonify(job.record(_served().home.root) if job else {})


@routes.get("/left")
def _work_left() -> Response:
    return jsonify(work_left(_saved().stored()))


@routes.post("/use")
def _use_codes() -> Response:
    """The codes are in the log already, so this only works out the figures."""
    saved = _saved()
    codes = saved.stored().coding.codes.get(_body().get("coder", ""))
    done = f"Used the codes of {counted(len(codes), 'passage')}" if codes else ""
    return _job(lambda _: saved.change(lambda study: study) | {"done": done})


@routes.post("/<any(sheet, columns):kind>")
def _add_file(kind: str) -> Response:
    """Another coder's sheet, or a table of further columns. One copy is kept as it came, if it changes the study."""
    option = {"sheet": "codes", "columns": "meta"}[kind]
    saved, name = _saved(), uploads.safe_name(request.args["name"]).name
    content = request.get_data()

    def add(study: Study, progress: Progress) -> Study:
        copies = (folder / name for folder in sorted(saved.folder.glob(f"{option}*")))
        if same := next((path for path in copies if path.is_file() and path.read_bytes() == content), None):
            return ask(study, {option: same}, progress)
        path, new = new_folder(saved.folder, option) / name, study
        try:
            with explain_disk(path, "Then try again."):
                path.write_bytes(content)
            new = ask(study, {option: path}, progress)
            return new
        finally:
            if new.log.ids == study.log.ids and new.corpus is study.corpus:
                shutil.rmtree(path.parent, ignore_errors=True)

    done = {"done": "Added the table’s columns"} if kind == "columns" else {}
    return _job(lambda progress: saved.change(lambda study: add(study, progress)) | done)
