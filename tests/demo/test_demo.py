"""The demo, served from its exported Space and driven in a real browser."""

import json
import os
import re
import subprocess
import sys
import zipfile
from urllib.parse import urlsplit

import docx
import psutil
import pytest
import yaml
from playwright.sync_api import expect

import claimgraph
from any_graphs import MARKUP
from claimgraph.cli.app import main
from claimgraph.demo.page import Batch, save_download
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
def server(tmp_path_factory):
    """Gradio's setting names another address, which the command must not heed."""
    temporary = tmp_path_factory.mktemp("temporary")
    command = [sys.executable, "-c", "from claimgraph.cli.app import main; main(['demo'])"]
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
    page.get_by_label("Format to download").click()
    page.get_by_role("option", name=format, exact=True).click()
    with page.expect_download() as started:
        page.locator(f'a[download="claimgraph-{format}{suffix}"]').click()
    return started.value.path()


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


def test_a_class_gives_an_index_that_names_what_failed(page, tmp_path):
    document = docx.Document()
    document.add_paragraph(ESSAY)
    document.save(tmp_path / "ann.docx")
    (tmp_path / "bad.pdf").write_text("no")
    (tmp_path / "class.csv").write_text("id,text\n<b>bo,\n")
    page.get_by_role("tab", name="Upload files").click()
    page.locator("input[type=file]").first.set_input_files(
        [tmp_path / name for name in ("ann.docx", "bad.pdf", "class.csv")]
    )
    expect(page.get_by_label("Remove this file")).to_have_count(3)
    page.get_by_role("button", name="Show the arguments").click()
    frame = page.frame_locator("iframe")
    expect(frame.locator("tbody th")).to_have_text(["ann", "<b>bo"])
    expect(frame.locator(".failures li")).to_have_text(re.compile("^bad.pdf cannot be read as a PDF"))
    expect(page.locator("#messages p")).to_have_text('class.csv, row 2 has nothing in "text".')
    frame.get_by_role("link", name="ann").click()
    expect(frame.locator("h1:visible")).to_have_text("ann")
    assert {"ann.ann", "ann.txt", "annotation.conf"} < set(zipfile.ZipFile(download(page, "brat", ".zip")).namelist())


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
