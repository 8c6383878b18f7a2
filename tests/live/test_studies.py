"""The start page's studies and choices, and the files that a study gives."""

import io
import zipfile

import pandas as pd
import pytest

import topiccheck as tc

from support.addresses import addresses, audited, topic_of
from support.browser import DESK, VIEW, chromium, downloaded, go, settle, visiting
from support.live import InProcess, Refused, opened

CSV = addresses().to_csv(index=False).encode()


def titles(page):
    return page.locator(".studies a:visible").all_inner_texts()


def test_only_a_removed_study_of_the_page_is_ever_deleted(tmp_path):
    audited().save(tmp_path / "by-command")
    (tmp_path / "photos").mkdir()
    server = InProcess(tmp_path)
    own = server.upload({"own.csv": CSV})
    server.ask("study", {"removed": True}, result="by-command")
    for name in (own, "by-command", "photos", ".", f"{own}/texts", ".."):
        with pytest.raises(Refused):
            server.ask("study", method="DELETE", result=name)
    assert server.ask("state", result="by-command")["names"] == [""] * 4
    server.ask("study", {"removed": True}, result=own)
    server.ask("study", method="DELETE", result=own)
    assert {path.name for path in tmp_path.iterdir()} == {"by-command", "photos"}


def test_the_list_and_the_choices_outlive_a_reload_and_a_restart(tmp_path):
    audited().save(tmp_path / "older")
    turns = addresses().assign(speaker=lambda table: ["Host", "Doe, Ann", "Ben"] * (len(table) // 3))
    turns.to_csv(source := tmp_path / "talks.csv", index=False)
    (unreadable := tmp_path / "empty.csv").write_text("text\n")
    with chromium() as browser:
        with opened(tmp_path) as server, visiting(browser, server.address, **DESK) as page:
            page.goto(server.address)
            page.set_input_files("#files", unreadable)
            page.wait_for_selector("#fault:not([hidden])")
            page.set_input_files("#files", source)
            page.uncheck("#voices [value='Doe, Ann']")
            page.fill("[name=topics]", "5")
            page.reload()
            page.wait_for_selector("#command:has-text('--topics 5')")
            assert not page.is_checked("#voices [value='Doe, Ann']")
            assert page.inner_text("#size").startswith(f"{2 * len(turns) // 3} passages")

            page.goto(server.address)
            assert titles(page) == ["talks", "older"]
            bookmark = page.locator(".studies a", has_text="older").evaluate("link => link.href")
            page.get_by_label("Rename older").click()
            page.keyboard.type("<b>Mine")
            with page.expect_event("load"):
                page.keyboard.press("Enter")
            with page.expect_event("load"):
                page.get_by_label("Remove talks").dblclick()
            assert titles(page) == ["<b>Mine"]
            page.click("#removed summary")
            with page.expect_event("load"):
                page.get_by_label("Bring back talks").click()
            assert titles(page) == ["talks", "<b>Mine"]
        with opened(tmp_path), visiting(browser, bookmark, **DESK) as page:
            page.goto(f"{bookmark}#topic-1")
            settle(page, "Topic 1")
            assert "<b>Mine" in page.inner_text(".masthead .home")


def test_a_zip_holds_what_it_says(tmp_path):
    texts = addresses().assign(patient=[f"secret {number}" for number in range(len(addresses()))])
    tc.audit(texts, split="paragraph", topics=3, runs=2, iterations=10, out=(folder := tmp_path / "study"))
    (folder / "diary.txt").write_text("mine")
    server = InProcess(folder)
    server.step("name", topic=0, value="Latest")
    before = set(folder.iterdir())
    results, replication = (
        zipfile.ZipFile(io.BytesIO(server.send(f"zip/{one}", {})[1])) for one in ("results", "replication")
    )
    assert set(results.namelist()) == {path.name for path in folder.glob("*.csv")} | {"report.html", "summary.json"}
    assert pd.read_csv(results.open("topics.csv"))["name"][0] == "Latest"
    assert b"lacks the latest" not in results.read("report.html")
    assert b"secret 1" in results.read("documents.csv")
    tc.load(folder).export("replication", tmp_path / "replication")
    exported = {
        path.relative_to(tmp_path).as_posix() for path in (tmp_path / "replication").rglob("*") if path.is_file()
    }
    assert set(replication.namelist()) == exported
    for private in (b"secret 1", str(tmp_path).encode()):
        assert not [name for name in exported if private in replication.read(name)]
    assert set(folder.iterdir()) == before


def test_a_proxy_is_refused_with_the_reason_and_another_way(tmp_path):
    forwarded = {"Host": "hub.example.org", "X-Forwarded-Prefix": "/user/ann/proxy/8800"}
    answer = InProcess(tmp_path).client.get("/?token=secret", headers=forwarded)
    assert answer.status_code == 403
    assert "JupyterHub" in answer.text


def test_reading_naming_and_dividing_lose_nothing(tmp_path):
    audited().save(folder := tmp_path / "out")
    war, thanks = (topic_of(audited(), subject) for subject in ("war", "thanks"))
    with opened(folder) as server, chromium() as browser, visiting(browser, server.address, **DESK) as page:
        page.goto(f"{server.address}#topic-{war}")
        settle(page)
        quote = page.locator(".reader blockquote", has=page.get_by_role("button", name="After")).first
        with page.expect_request("**/read/rows*") as first:
            quote.get_by_role("button", name="After").evaluate("pressed => { pressed.click(); pressed.click(); }")
        row = first.value.post_data_json["first"]
        quote.locator(".neighbour").nth(1).wait_for()
        following = [one["text"] for one in server.ask("read/rows", {"first": row, "last": row + 1})]
        assert quote.locator(".neighbour .text").all_inner_texts() == following

        page.check(f"{VIEW} [data-pick]")
        page.fill(f"{VIEW} [data-field=name]", "War")
        page.keyboard.press("Enter")
        page.wait_for_selector("#status:has-text('Saved')")
        assert "before you name it" not in page.inner_text(VIEW)
        assert page.locator("#named h3").all_text_contents() == [f"Topic {war}: War"]
        go(page, f"topic-{thanks}")
        page.get_by_role("button", name="Divide it in two").locator("visible=true").click()
        page.get_by_role("link", name="Open topic 4").click()
        settle(page, "Topic 4")
        assert page.is_checked(f"#table [data-pick='{war}']")
        assert page.locator("#named h3").all_text_contents() == [f"Topic {war}: War"]

        page.click("#study summary:has-text('Files')")
        archive = zipfile.ZipFile(downloaded(page, page.get_by_role("button", name="Save all these as a zip")))
        offered = page.eval_on_selector_all("[data-file]", "links => links.map((link) => link.dataset.file)")
        assert archive.namelist() == ["report.html", *offered]
