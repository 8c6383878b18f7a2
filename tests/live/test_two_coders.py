"""Two coders in one browser, by mail and in a spreadsheet, while the codebook changes and the server restarts."""

import pandas as pd

import topiccheck as tc

from support.addresses import audited
from support.browser import DESK, chromium, code_as, downloaded
from support.live import opened


def click(page, label):
    page.get_by_role("button", name=label, exact=True).locator("visible=true").first.click()


def code(page, *passages):
    """Each is a subject's name, or "" for none."""
    for subject in passages:
        if subject:
            page.locator("#subjects button", has=page.get_by_text(subject, exact=True)).click()
        page.keyboard.press("Enter" if subject else "0")


def change_coder(page, name):
    click(page, "Change coder")
    code_as(page, name)


def test_every_code_ends_with_its_own_coder_and_subject(tmp_path):
    result = audited().ask(names=["War", "Health", "Farms", ""])
    result.save(folder := tmp_path / "study")
    queue = result.sample(12)["id"].tolist()
    with chromium() as browser:
        context, faults = browser.new_context(**DESK), []
        context.on("weberror", lambda fault: faults.append(fault.error))
        page = context.new_page()
        page.on("dialog", lambda dialog: dialog.accept())
        with opened(folder) as server:
            page.goto(f"{server.address}#next")
            click(page, "Code a sample")
            code_as(page, "Ann")
            page.wait_for_selector("#outlook:has-text('±')")
            (mailed := tmp_path / "mailed.html").write_bytes(
                downloaded(page, page.locator("[data-act=copyPage]")).read_bytes()
            )
            click(page, "Go to the passages")
            code(page, "War", "", "Health")

            change_coder(page, "Ben")
            assert page.inner_text("#count") == "0 of 12 coded"
            page.get_by_label("The name of War").fill("Conflict")
            click(page, "Go to the passages")
            assert page.inner_text("#ticked") == ""
            code(page, "Farms", "Conflict")
            page.locator("#find").fill("Taxes")
            page.keyboard.press("Enter")
            page.keyboard.press("Enter")

            change_coder(page, "Ann")
            click(page, "Taxes (3)")
            for key in ("y", "Backspace", "Backspace", "Shift+Backspace", "n", "Backspace", "Backspace", "n", "y"):
                page.keyboard.press(key)
            assert page.inner_text("#to-go") == "1 to go."
            click(page, "Stop going back")
            assert page.inner_text("#place") == "Passage 4 of 12"
            click(page, "Subjects")
            page.get_by_label("The key of Health").fill("7")
            page.keyboard.press("Tab")
            page.get_by_label("Merge Farms into").select_option(label="Health")
            page.get_by_label("The name of Farms").wait_for(state="detached")
            assert page.get_by_label("The key of Health").input_value() == "7"
            page.get_by_label("Taxes is a part of").focus()
            page.get_by_label("Taxes is a part of").select_option(label="Conflict")
            names = page.eval_on_selector_all("#codebook [name=name]", "all => all.map(one => one.value)")
            assert (names, page.evaluate("document.activeElement.name")) == (["Conflict", "Taxes", "Health"], "broader")
            click(page, "Go to the passages")

        code(page, "Taxes")
        page.wait_for_selector("#unsent:not([hidden])")
        # Meanwhile Ben goes on in the page that was mailed before any of those changes, and then in a spreadsheet.
        other = context.new_page()
        other.goto(mailed.as_uri())
        code_as(other, "ben")
        click(other, "Go to the passages")
        code(other, "Farms", "War", "", "Health")
        sheet = pd.read_csv(downloaded(other, other.locator("header [data-act=download]")))
        sheet.loc[4:6, "subjects"] = ["war", "Théâtre", "none"]
        sheet = sheet.sort_values("text").rename(columns=str.title)
        sheet.to_csv(saved := tmp_path / "saved.csv", sep=";", encoding="cp1252", index=False)

        with opened(folder) as restarted:
            assert restarted.address == server.address
            page.wait_for_selector("#unsent", state="hidden")
            restarted.job("draw", {"count": 5})
            code(page, "")
            page.wait_for_selector("#count:has-text('5 of 17')")
            page.keyboard.press("Backspace")
            click(page, "Taxes (1)")
            page.keyboard.type("nn")  # one too many, which must tick nothing
            page.keyboard.press("Backspace")
            page.wait_for_selector("#left:has-text('13 of the 17')", state="attached")
            click(page, "Use my codes")
            page.wait_for_selector("#status:has-text('4 passages')")
            page.set_input_files("#add-sheet", saved)
            page.wait_for_selector("#status:has-text('Added the codes')")
        assert faults == []

    study = tc.load(folder)._study
    assert study.topics.names == ["Conflict", "Health", "Health", ""]
    both, later = ["Conflict", "Taxes"], ["Taxes", "Théâtre"]
    assert {coder: [own.get(one) for one in queue[:8]] for coder, own in study.coding.codes.items()} == {
        "Ann": [["Conflict"], both, ["Health"], both, None, None, None, None],
        "Ben": [["Health"], ["Conflict"], both, ["Health"], ["Conflict"], ["Théâtre"], [], None],
    }
    assert {coder: [own.get(one) for one in queue[:7]] for coder, own in study.coding.unasked.items()} == {
        "Ann": [["Théâtre"], ["Théâtre"], later, ["Théâtre"], None, None, None],
        "Ben": [later, later, ["Théâtre"], later, later, ["Taxes"], ["Taxes"]],
    }
