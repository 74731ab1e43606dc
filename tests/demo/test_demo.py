"""The demo, served from its exported Space and driven in a real browser."""

import io
import json
import os
import re
import subprocess
import sys
import zipfile
from urllib.parse import urlsplit

import docx
import openpyxl
import psutil
import pytest
import yaml
from playwright.sync_api import expect

import claimgraph
from any_graphs import MARKUP
from claimgraph.cli.app import main
from claimgraph.demo.batches import Batch, save_download
from claimgraph.report.outputs import FORMATS
from support import ESSAY, ROOT, graph, structure

expect.set_options(timeout=60_000)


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
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, re.search(r"http://\S+", process.stdout.readline())[0]
        finally:
            process.terminate()
    assert not list(temporary.glob("claimgraph-demo-*")), "uploads were left behind"


@pytest.fixture
def page(browser, server):
    """Each test also shows that the page asks nothing of another host."""
    page, elsewhere = browser.new_page(), []
    page.route(
        lambda url: urlsplit(url).hostname != "127.0.0.1",
        lambda route: (elsewhere.append(route.request.url), route.abort()),
    )
    page.goto(server[1])
    yield page
    page.close()
    assert elsewhere == []


def download(page, format, suffix):
    page.get_by_role("button", name="Other formats").click()
    page.get_by_label("Format to download").click()
    page.get_by_role("option", name=format, exact=True).click()
    return follow(page, f"Download claimgraph-{format}{suffix}")


def follow(page, link):
    with page.expect_download() as started:
        page.get_by_role("link", name=link).click()
    return started.value.path()


def gradebook(page):
    header, *rows = openpyxl.load_workbook(io.BytesIO(follow(page, "the gradebook").read_bytes())).active.values
    return [dict(zip(header, row, strict=True)) for row in rows]


def upload(page, *paths):
    page.get_by_role("tab", name="Upload files").click()
    page.locator("input[type=file]").first.set_input_files(paths)
    expect(page.locator(".file-preview tr")).to_have_count(len(paths))


def test_the_demo_listens_on_loopback_only_and_has_no_telemetry(server, page):
    listening = [item.laddr.ip for item in psutil.Process(server[0].pid).net_connections() if item.status == "LISTEN"]
    assert listening == ["127.0.0.1"]
    assert page.request.get(f"{server[1]}config").json()["analytics_enabled"] is False


def test_a_pasted_essay_gives_its_report_and_its_graph_and_markup_stays_text(page):
    text = ESSAY.replace("Exhaust fumes", f"Exhaust {MARKUP} fumes")
    page.get_by_label("Essay", exact=True).fill(text)
    page.get_by_role("button", name="Show the argument", exact=True).click()
    frame = page.frame_locator("iframe")
    frame.get_by_label("Argument map").check()
    frame.locator(".node.thesis").first.hover()
    expect(frame.locator("mark.lit")).to_have_text("city centres should be closed to cars")
    assert MARKUP in "".join(frame.locator(".text").all_text_contents())
    assert [each.evaluate("window.broken") for each in page.frames] == [None, None]
    assert structure(json.loads(download(page, "json", ".json").read_bytes())) == structure(claimgraph.parse(text))


def test_a_zip_gives_a_row_for_every_student_and_ones_place_outlives_a_reload(page, tmp_path):
    document = docx.Document()
    document.add_paragraph(ESSAY)
    document.save(tmp_path / "essay.docx")
    with zipfile.ZipFile(tmp_path / "class.zip", "w") as archive:
        archive.write(tmp_path / "essay.docx", "Student A_101_assignsubmission_file_/Untitled document.docx")
        archive.writestr("Student B_102_assignsubmission_file_/bad.pdf", "no")
    (tmp_path / "class.csv").write_text("id,text\n<b>C,\n")
    upload(page, tmp_path / "class.zip", tmp_path / "class.csv")
    page.get_by_role("button", name="Show the arguments").click()
    frame = page.frame_locator("iframe")
    expect(frame.locator("tbody a")).to_have_text(["Student A", "Student B", "<b>C"])
    expect(frame.locator(".problem")).to_contain_text(["No result. class.zip/Student B", "The essay is blank."])
    expect(page.locator("#messages p")).to_have_text('class.csv, row 2 has nothing in "text".')
    assert [bool(row["problem"]) for row in gradebook(page)] == [False, True, True]
    assert "annotation.conf" in zipfile.ZipFile(download(page, "brat", ".zip")).namelist()

    frame.get_by_role("link", name="Student A").click()
    page.reload()
    expect(frame.locator("h1:visible")).to_have_text("Student A")
    page.get_by_role("button", name="Show the argument", exact=True).click()
    expect(page.locator("#messages")).to_have_text("Paste an essay first.")
    expect(page.locator("iframe, .file-link")).to_have_count(0)
    for title in ("Student A", "3 essays"):
        page.go_back()
        expect(frame.locator("h1:visible")).to_have_text(title)


def test_the_user_picks_the_column_where_two_may_hold_the_essays(page, tmp_path):
    drafts = [f"Cities should ban {thing}, because " + "the streets get safer and " * 5 for thing in "abcd"]
    rows = [["Name", "Draft", "Final"], ["Student A", *drafts[:2]], ["Student B", *drafts[2:]]]
    (tmp_path / "form.tsv").write_text("\n".join(map("\t".join, rows)))
    upload(page, tmp_path / "form.tsv")
    page.get_by_role("button", name="Show the arguments").click()
    expect(page.locator("#messages")).to_contain_text('Several columns may hold the essays: "Draft", "Final".')
    page.get_by_label("Column of essays").click()
    page.get_by_role("option", name="Final").click()
    page.get_by_role("button", name="Show the arguments").click()
    expect(page.frame_locator("iframe").locator("tbody a")).to_have_text(["Student A", "Student B"])
    assert [row["Draft"] for row in gradebook(page)] == drafts[::2]


def test_a_correction_goes_from_the_click_to_the_facts_the_downloads_and_a_file_to_train_on(
    page, corrections, tmp_path
):
    """A browser counts the emoji as two and would count CRLF as one, so either could shift the passage."""
    thesis = "The \N{BICYCLE} is the future."
    text = (
        f"Cars\r\n\r\nWe \N{AUTOMOBILE} too much, and that is\r\nwhy I write. {thesis}\r\n\r\n"
        + ESSAY.split("\n", 1)[1]
    )
    (tmp_path / "class.jsonl").write_text("".join(json.dumps({"text": own}) + "\n" for own in (text, ESSAY)))
    upload(page, tmp_path / "class.jsonl")
    page.get_by_role("button", name="Show the arguments").click()
    frame = page.frame_locator("iframe")
    frame.locator("tbody a").first.click()
    essay = frame.locator(".shown")

    essay.get_by_role("button", name="Correct a passage").press("Enter")
    for key in ("ArrowDown", "ArrowDown", "Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(essay.locator(".facts > div").first).to_have_text(f"Thesis {thesis} Th1")
    [path] = corrections.iterdir()
    [row] = claimgraph.load_corpus(corrections)["train"]
    assert [item["text"] for item in row["elements"] if item["type"] == "Position"] == [thesis]
    assert next(item["text"] for item in row["components"] if item["type"] == "MajorClaim") == thesis[:-1]

    before, last = path.read_bytes(), essay.locator("[data-reading=elements] .text mark").last
    words = last.text_content()
    last.click()
    frame.get_by_role("button", name="Rebuttal").click()
    expect(last).to_have_attribute("title", "Rebuttal")
    assert [json.loads(path.read_bytes())["elements"][-1][key] for key in ("type", "text")] == ["Rebuttal", words]
    essay.get_by_role("button", name="Undo").click()
    expect(essay.get_by_role("status")).to_have_text("The last change is undone.")
    assert path.read_bytes() == before

    essay.get_by_role("link", name="All essays").first.click()
    expect(frame.locator("[data-fact=thesis]").first).to_have_text(thesis)
    expect(frame.locator("[data-fact=corrected]")).to_have_text(["yes", "no"])
    assert gradebook(page)[0]["thesis"] == thesis
    assert f"<q>{thesis}</q>" in follow(page, "the report").read_text(encoding="utf-8")

    path.write_text("{")
    frame.locator("tbody a").first.click()
    last.click()
    frame.get_by_role("button", name="Remove the mark").click()
    expect(frame.get_by_role("alert")).to_contain_text(f"Nothing was changed. {path}")
    assert path.read_text() == "{"


@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.parametrize("format", FORMATS)
def test_every_format_is_one_file_to_download(tmp_path, format, count):
    batch = Batch([claimgraph.Graph.from_dict(graph("[M Bananas]", name)) for name in "ab"[:count]])
    path, _ = save_download(batch, format, tmp_path)
    contents = (
        map((archive := zipfile.ZipFile(path)).read, archive.namelist())
        if path.suffix == ".zip"
        else [path.read_bytes()]
    )
    assert any(b"Bananas" in content for content in contents)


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
    assert claimgraph.load(tmp_path / "space" / "model")(ESSAY).components
    assert not list(tmp_path.rglob("compact.safetensors"))
    assert "is not an empty folder" in cli(*arguments).err
