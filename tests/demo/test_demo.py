"""The demo, driven in a real browser. Its tests share one server, and one browser with its cache."""

import io
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import zipfile
from urllib.parse import urlsplit

import docx
import openpyxl
import psutil
import pytest
import yaml
from corrected_class import corrected_class, write_corrections
from playwright.sync_api import expect

import claimgraph
from any_graphs import MARKUP
from claimgraph.cli.app import main
from claimgraph.demo.batches import Results, save_download
from claimgraph.report.formats import FORMATS
from support import ESSAY, ROOT, graph, structure, unpacked
from teachers_walk import WINDOW, walk

expect.set_options(timeout=60_000)
PHONE = {"viewport": {"width": 375, "height": 667}, "is_mobile": True, "has_touch": True}


@pytest.fixture(scope="module")
def space(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo") / "space"
    with pytest.raises(SystemExit, match="0"):
        main(["demo", "--export", str(folder)])
    return folder


@pytest.fixture(scope="module")
def corrections(tmp_path_factory):
    return tmp_path_factory.mktemp("teacher") / "corrections"


@pytest.fixture(scope="module")
def server(tmp_path_factory, corrections):
    """Gradio's setting names another address, which the command must not heed."""
    temporary = tmp_path_factory.mktemp("temporary")
    command = [
        sys.executable,
        "-c",
        "from claimgraph.cli.app import main; main()",
        "demo",
        "--corrections",
        corrections,
    ]
    environment = {**os.environ, "GRADIO_SERVER_NAME": "127.0.0.2", "TMPDIR": str(temporary)}
    hangs_up = {"preexec_fn": lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)}  # also if the tests run under nohup
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True, **hangs_up) as process:
        try:
            yield process, re.search(r"http://\S+", process.stdout.readline())[0]
        finally:
            process.send_signal(signal.SIGHUP)
    assert not list(temporary.glob("claimgraph-demo-*")), "uploads were left behind"


@pytest.fixture(scope="module")
def desktop(browser):
    return browser.new_context(viewport=WINDOW)


@pytest.fixture
def page(browser, desktop, server, request):
    """Each test also shows that the page asks nothing of another host, and that no script fails."""
    context, troubles = browser.new_context(**request.param) if hasattr(request, "param") else desktop, []
    page = context.new_page()
    page.on("request", lambda own: urlsplit(own.url).hostname in ("127.0.0.1", None) or troubles.append(own.url))
    page.on("pageerror", lambda error: "/classes/" in page.url and troubles.append(error))
    page.goto(server[1])
    yield page
    for own in context.pages:
        own.close()
    assert troubles == []


def download(page, button):
    with page.expect_download() as started:
        page.get_by_role("button", name=button, exact=True).click()
    return started.value.path()


def other_format(page, format):
    page.get_by_text("Other formats").click()
    return download(page, format)


def gradebook(page):
    workbook = openpyxl.load_workbook(io.BytesIO(download(page, "Download the gradebook").read_bytes()))
    header, *rows = workbook.worksheets[0].values
    return [dict(zip(header, row, strict=True)) for row in rows]


def paste(page, text):
    page.get_by_label("Essay", exact=True).fill(text)
    page.get_by_role("button", name="Show the argument", exact=True).click()
    page.wait_for_url("**/classes/**")


def upload(page, *paths):
    page.get_by_role("tab", name="Upload files").click()
    page.locator("input[type=file]").first.set_input_files(paths)
    return page.get_by_role("button", name="Show the arguments")


def test_the_demo_listens_on_loopback_only_and_has_no_telemetry(server, desktop):
    listening = [item.laddr.ip for item in psutil.Process(server[0].pid).net_connections() if item.status == "LISTEN"]
    assert listening == ["127.0.0.1"]
    assert desktop.request.get(f"{server[1]}config").json()["analytics_enabled"] is False


def test_a_pasted_essay_gives_its_report_outlives_a_reload_and_is_there_to_edit_after_back(page):
    text = ESSAY.replace("Exhaust fumes", f"Exhaust {MARKUP} fumes")
    paste(page, text)
    page.reload()
    expect(page.locator(".outline .node").first).to_be_visible()
    assert MARKUP in "".join(page.locator(".picture .text").all_text_contents())
    assert page.evaluate("window.broken") is None
    assert structure(json.loads(other_format(page, "json").read_bytes())) == structure(claimgraph.parse(text))

    page.locator(".finer summary").click()
    page.locator(".finer .text mark.premise").first.click()
    page.get_by_role("dialog").get_by_role("button", name="Point against").click()
    expect(page.locator(".essay [role=status]")).to_contain_text("Saved in")
    expect(page.locator(".fact-counter_argument .verdict")).to_have_text("yes")
    page.locator(".essay [role=status]").evaluate("status => status.replaceChildren()")
    page.get_by_role("button", name="Save as right").click()
    expect(page.locator(".essay [role=status]")).to_contain_text("Saved in")
    expect(page.locator(".verdict.unsure, .doubt, [data-tag$='?']")).to_have_count(0)
    for _ in range(2):
        page.reload()
        page.get_by_role("button", name="Undo").click()
        expect(page.locator(".essay [role=status]")).to_have_text("The last change is undone.")
    page.go_back()
    expect(page.get_by_label("Essay", exact=True)).to_have_value(text)


@pytest.mark.parametrize("page", [PHONE], indirect=True)
def test_on_a_phone_the_result_is_in_view_with_targets_for_a_finger(page):
    paste(page, (ROOT / "examples" / "school-essay.txt").read_text())
    expect(page.locator(".fact-thesis")).to_be_in_viewport(ratio=1)
    page.locator(".picture .text mark.premise").first.tap()
    boxes = page.locator(":is(button, a, summary, select):visible").evaluate_all(
        "all => all.map(own => own.getBoundingClientRect())"
    )
    assert len(boxes) > 20 and min(min(box["width"], box["height"]) for box in boxes) >= 44
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"]
    page.get_by_role("dialog").locator(".link button").tap()
    expect(page.locator("mark.lit:focus")).not_to_have_class(re.compile("premise"))


def test_a_zip_has_a_row_for_every_student_a_second_class_shows_progress_and_a_forgotten_one_says_so(page, tmp_path):
    document = docx.Document()
    document.add_paragraph(ESSAY)
    document.save(tmp_path / "essay.docx")
    with zipfile.ZipFile(tmp_path / "class.zip", "w") as archive:
        archive.write(tmp_path / "essay.docx", "Student A_101_assignsubmission_file_/Untitled document.docx")
        archive.writestr("Student B_102_assignsubmission_file_/bad.pdf", "no")
    (tmp_path / "class.csv").write_text("id,text\n<b>C,\n")
    upload(page, tmp_path / "class.zip", tmp_path / "class.csv").click()
    expect(page.locator("#index tbody a")).to_have_text(["Student A", "Student B", "<b>C"])
    problems = page.locator(".has-problem [data-fact=quote]")
    expect(problems).to_contain_text(["No result. class.zip/Student B", "The essay is blank."])
    expect(page.locator("#messages p")).to_have_text('class.csv, row 2 has nothing in "text".')
    assert [bool(row["problem"]) for row in gradebook(page)] == [False, True, True]
    assert "annotation.conf" in zipfile.ZipFile(other_format(page, "brat")).namelist()
    expect(page.locator("#downloads p")).to_contain_text("The brat format does not hold")
    page.get_by_role("link", name="Student A").click()
    page.reload()
    expect(page.locator("h1:visible")).to_have_text("Student A")

    page.get_by_role("link", name="Other essays").click()
    (tmp_path / "second.jsonl").write_text("".join(json.dumps({"text": f"{ESSAY} {n}."}) + "\n" for n in range(30)))
    upload(page, tmp_path / "second.jsonl").click()
    page.wait_for_function(
        "/\\d+\\/30 essays/.test(document.body.innerText) && !document.body.innerText.includes('Student A')"
    )
    expect(page.locator("h1:visible")).to_have_text("30 essays")

    # After a restart, the page's key is one that the demo does not know. Until then, nothing answers.
    page.evaluate("history.replaceState(null, '', '../forgotten/')")
    button, status = page.get_by_role("button", name="Download the gradebook"), page.locator("#downloads p")
    page.context.set_offline(True)
    button.click()
    expect(status).to_contain_text("Nothing was downloaded. The demo does not answer.")
    page.context.set_offline(False)
    button.click()
    expect(status).to_contain_text("Nothing was downloaded. These essays are no longer open.")
    page.reload()
    expect(page.locator("#messages")).to_contain_text("These essays are no longer open.")


def test_each_spreadsheet_has_its_own_choice_of_column_and_no_message_names_a_flag(page, tmp_path):
    drafts = [f"Cities should ban {thing}, because " + "the streets get safer and " * 5 for thing in "abcd"]
    for name, header in [("first", ["Name", "Draft", "Final"]), ("second", ["Name", "Answer", "Comment"])]:
        rows = [header, [f"{name} A", *drafts[:2]], [f"{name} B", *drafts[2:]]]
        (tmp_path / f"{name}.tsv").write_text("\n".join(map("\t".join, rows)))
    (tmp_path / "marks.csv").write_text("Name,Mark\nStudent A,3\n")
    button = upload(page, *(tmp_path / name for name in ("first.tsv", "second.tsv", "marks.csv")))
    button.click()
    expect(page.locator("#messages p")).to_have_text(
        [
            'first.tsv: the essays may be in "Draft" or "Final". Choose its "Column of essays".',
            'second.tsv: the essays may be in "Answer" or "Comment". Choose its "Column of essays".',
        ]
    )
    for name, column in [("first", "Final"), ("second", "Answer")]:
        page.get_by_label(f"Column of essays in {name}.tsv").click()
        page.get_by_role("option", name=column).click()
    button.click()
    expect(page.locator("#index tbody a")).to_have_text(["first A", "first B", "second A", "second B", "marks"])
    assert "--" not in page.locator("#index").inner_text()
    assert [row["Draft"] or row["Comment"] for row in gradebook(page)[:4]] == drafts[::2] + drafts[1::2]


def test_a_correction_goes_from_the_click_to_the_facts_the_downloads_and_a_file_to_train_on(
    page, corrections, tmp_path
):
    """A browser counts the emoji as two and would count CRLF as one, so either could shift the passage."""
    thesis = "The \N{BICYCLE} is the future."
    text = (
        f"Cars\r\n\r\nWe \N{AUTOMOBILE} too much, and that is\r\nwhy I write. {thesis}\r\n\r\n"
        + ESSAY.split("\n", 1)[1]
    )
    (tmp_path / "class.jsonl").write_text((json.dumps({"text": text}) + "\n") * 2)
    upload(page, tmp_path / "class.jsonl").click()
    page.locator("#index tbody a").first.click()
    essay = page.locator(".shown")

    essay.get_by_role("button", name="Correct a passage").press("Enter")
    for key in ("ArrowDown", "ArrowDown", "Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(essay.locator(".fact-thesis dd")).to_have_text(f"yes {thesis} Th1")
    [path] = corrections.glob("class-*")
    shutil.copytree(corrections, tmp_path / "own", ignore=shutil.ignore_patterns("essay*"))
    [row] = claimgraph.load_corpus(tmp_path / "own")["train"]
    assert [item["text"] for item in row["elements"] if item["type"] == "Position"] == [thesis]
    assert next(item["text"] for item in row["components"] if item["type"] == "MajorClaim") == thesis[:-1]

    before, last = path.read_bytes(), essay.locator(".picture .text mark").last
    words = last.text_content()
    last.click()
    page.get_by_role("dialog").get_by_role("button", name="Evidence", exact=True).click()
    expect(last).to_have_attribute("title", "Evidence")
    assert json.loads(path.read_bytes())["elements"][-1]["text"] == words
    last.click()
    choice = page.get_by_role("group", name="Point it at").get_by_role("button").last
    tag = choice.text_content().split()[0]
    choice.click()
    expect(essay.locator(".outline .node", has_text=words).locator(".link")).to_have_text(f"backs {tag}")

    other = page.context.new_page()
    other.goto(page.url)
    other.get_by_role("button", name="Undo").click()
    expect(other.locator(".shown [role=status]")).to_contain_text("This page has no change of this essay to undo.")
    for _ in range(2):
        page.reload()
        essay.get_by_role("button", name="Undo").click()
        expect(essay.get_by_role("status")).to_have_text("The last change is undone.")
    assert path.read_bytes() == before

    essay.get_by_role("link", name="All essays").first.click()
    expect(page.locator("[data-fact=quote]").first).to_have_text(thesis)
    expect(page.locator("[data-fact=corrected]")).to_have_text(["yes", ""])
    assert [row["thesis"] for row in gradebook(page) if row["corrected"]] == [thesis]
    assert f"<q>{thesis}</q>" in download(page, "Download the report").read_text(encoding="utf-8")

    path.write_text("{")
    page.locator("#index tbody a").first.click()
    last.click()
    page.get_by_role("button", name="Remove the mark").click()
    expect(page.get_by_role("alert")).to_contain_text(f"Nothing was changed. {path}")
    assert path.read_text() == "{"


def test_undo_takes_back_mark_it_anyway_and_not_the_note_before_it_and_a_mark_hides_no_unsaved_note(page, tmp_path):
    spanish = "Creo que todas las escuelas deberían exigir uniformes, porque los estudiantes pierden tiempo. " * 3
    (tmp_path / "two.jsonl").write_text("".join(json.dumps({"text": own}) + "\n" for own in (spanish, "Ban cars.")))
    upload(page, tmp_path / "two.jsonl").click()
    page.locator("#index tbody a").first.click()
    essay, count, note = page.locator(".shown"), page.locator(".failures b"), page.get_by_label("Note to the student")

    def press(name):
        with page.expect_response("**/essays/*"):
            page.get_by_role("button", name=name, exact=True).click()

    essay.locator(".text").first.click()
    note.fill("In English, please.")
    press("Save the note")
    press("Mark it anyway")
    expect(count).to_have_text("0")
    press("Undo")
    expect(count).to_have_text("1")
    expect(essay.locator(".picture .note")).to_have_text(["In English, please."])

    essay.locator(".text").first.click()
    note.fill("Why?")
    press("Thesis")
    expect(page.get_by_role("alert")).to_have_text("The mark is saved. Your note is not saved yet.")
    press("Save the note")
    expect(essay.locator(".picture .note")).to_have_count(2)


def test_the_walk_of_the_teachers_guide(page, tmp_path):
    pictures = [name for name, _ in walk(page, tmp_path)]
    guide = (ROOT / "docs" / "guides" / "teachers.md").read_text(encoding="utf-8")
    assert pictures == re.findall(r"(\w+)\.png", guide)


def test_a_button_learns_from_the_corrections_and_replaces_no_model(page, corrections):
    shutil.rmtree(corrections, ignore_errors=True)
    corrections.with_name("my-model").mkdir()
    page.get_by_role("tab", name="Teach the model").click()
    button, answer = page.get_by_role("button", name="Learn from my corrections"), page.locator("#learned")
    button.click()
    expect(answer).to_contain_text("No corrections are saved yet")
    write_corrections(corrected_class(claimgraph.load()), corrections)
    button.click()
    expect(answer).to_contain_text(f"claimgraph demo --model {corrections.with_name('my-model-2')}")
    expect(answer.get_by_role("row", name="Counterclaim")).to_be_visible()
    assert (corrections.with_name("my-model-2") / "model.safetensors").exists()
    shutil.rmtree(corrections)


@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.parametrize("format", FORMATS)
def test_every_format_is_one_file_to_download(tmp_path, format, count):
    batch = Results([claimgraph.Graph.from_dict(graph("[M Bananas]", name)) for name in "ab"[:count]])
    path, _ = save_download(batch, format, tmp_path)
    assert b"Bananas" in unpacked(path.read_bytes())


def test_the_space_runs_on_its_own_copy_of_the_package(space):
    card = yaml.safe_load((space / "README.md").read_text().split("---")[1])
    assert (card["sdk"], card["app_file"]) == ("gradio", "app.py") and (space / "LICENSE-WEIGHTS").exists()
    requirements = (space / "requirements.txt").read_text()
    assert "python-docx" in requirements and "claimgraph" not in requirements and "pytest" not in requirements
    command = [sys.executable, space / "app.py"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env={**os.environ, "PYTHONDONTWRITEBYTECODE": ""}
    ) as process:
        first_line = process.stdout.readline()
        process.terminate()
    assert first_line.startswith("Open http://127.0.0.1:")
    assert list((space / "claimgraph" / "model_code" / "__pycache__").glob("graph.*"))


def test_the_space_is_pushed_whole(space, hub, cli):
    assert cli("push", space, "lab/demo").code == 0
    pushed = hub.repos["space", "lab/demo"]
    needed = {
        "app.py",
        "claimgraph/checkpoints/weights/small/compact.safetensors",
        "claimgraph/report/templates/page.js",
    }
    assert pushed.sdk == "gradio" and needed < set(pushed.files)


def test_a_space_carries_a_model_of_your_own_and_replaces_no_folder(cli, tmp_path):
    arguments = ["demo", "--model", ROOT / "tests" / "frozen" / "parser-v1", "--export", tmp_path / "space"]
    assert cli(*arguments).code == 0
    assert claimgraph.load(tmp_path / "space" / "model", backend="torch")(ESSAY).components
    assert not list(tmp_path.rglob("compact.safetensors"))
    assert "is not an empty folder" in cli(*arguments).err


def test_stored_graphs_are_compared_with_a_table_whose_column_is_chosen(page, tmp_path):
    old, new = (f"Cities should ban {thing}, because " + "the streets get safer and " * 5 for thing in ("cars", "vans"))
    (tmp_path / "old.jsonl").write_text(json.dumps({"id": "Student A", "text": old, "components": []}))
    (tmp_path / "new.csv").write_text(f'Name,Draft,Comment\nStudent A,"{new}","{old}"\nStudent B,"{old}","{new}"\n')
    page.get_by_role("tab", name="Compare drafts").click()
    page.locator("#old-drafts input[type=file]").set_input_files(tmp_path / "old.jsonl")
    page.locator("#new-drafts input[type=file]").set_input_files(tmp_path / "new.csv")
    page.get_by_label("Column of essays in new.csv (new)").click()
    page.get_by_role("option", name="Draft").click()
    page.get_by_role("button", name="Show what changed").click()
    expect(page.locator("[data-fact=note]")).to_have_text(["", "There is only the new draft."])
    expect(page.locator(".text :is(del, ins)")).to_have_text(["cars", "vans"])
    with page.expect_download() as started:
        page.get_by_role("link", name="Download JSON Lines").click()
    assert json.loads(started.value.path().read_bytes())["new"]["text"] == new
