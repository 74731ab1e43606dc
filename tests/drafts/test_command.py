"""`claimgraph compare`, and its page in a real browser."""

import json
import subprocess
from dataclasses import replace
from textwrap import fill

import docx
import openpyxl
import pytest
from playwright.sync_api import expect

import claimgraph
from any_graphs import MARKUP
from claimgraph.corrections.saved import SavedCorrections
from claimgraph.model_code.graph import Element
from support import ESSAY, essays_in, school_essay

THESIS = "[Position Our town should close the square to cars.]\n[Claim The air would be cleaner.]"
OBJECTION = "\n[Counterclaim Some say that deliveries would become impossible.]"
ANSWER = " [Rebuttal Yet vans could still come before nine each morning.]"


@pytest.fixture
def classes(tmp_path):
    """As stored graphs, so that no model is asked."""
    old = {"Student A": THESIS, "Student B": THESIS + OBJECTION, "Student C": THESIS}
    new = {
        "Student B": THESIS + OBJECTION + ANSWER,
        "Student A": THESIS.replace("cleaner", "purer"),
        "=Student D": THESIS,
    }
    for side, essays in {"old": old, "new": new}.items():
        graphs = [school_essay(markup, name) for name, markup in essays.items()]
        (tmp_path / f"{side}.jsonl").write_text("".join(json.dumps(graph) + "\n" for graph in graphs))
    return tmp_path / "old.jsonl", tmp_path / "new.jsonl"


def lines(result):
    assert result.code == 0, result.err
    return list(map(json.loads, result.out.splitlines()))


def test_two_files_show_their_changed_words_in_the_terminal(cli, tmp_path):
    (tmp_path / "one.txt").write_text("Cities should ban cars. They are loud \x07and dirty.")
    (tmp_path / "two.txt").write_text("Cities should ban cars. They are noisy \x07and dirty. Buses are better.")
    result = cli("compare", tmp_path / "one.txt", tmp_path / "two.txt")
    assert result.code == 0 and "1 sentence edited, 1 added." in result.out and "\x07" not in result.out
    assert all(words in result.out for words in ["- They are [-loud-]", "+ They are {+noisy+}", "+ Buses are better."])


def test_two_classes_give_a_line_for_each_pair_and_name_those_with_one_draft(cli, classes):
    result = cli("compare", *classes, "--format", "jsonl", "--model", "never loaded")
    first, second = lines(result)
    assert list(first) == ["id", "old", "new", "passages", "elements"]
    assert (first["id"], first["elements"]) == (
        "Student B",
        [{"change": "added", "type": "Rebuttal", "old": None, "new": 3}],
    )
    assert second["passages"][1] == {"change": "edited", "old": [[42, 67]], "new": [[42, 65]]}
    assert "Student C: There is only the old draft." in result.err and "Student D: There is only the new" in result.err


def test_the_workbook_says_who_gained_what(cli, classes, tmp_path):
    assert cli("compare", *classes, "-o", tmp_path / "changes.xlsx").code == 0
    workbook = openpyxl.load_workbook(tmp_path / "changes.xlsx")
    assert ("Answer to it", 1, 0, 0, 0) in workbook["Who gained what"].values
    sheet = workbook.active
    header, *rows = sheet.values
    rows = {row[0]: dict(zip(header, row, strict=False)) for row in rows}
    assert [rows["Student B"][name] for name in ("Answer to it", "What changed")] == [
        "gained",
        "Counterclaim is now answered.",
    ]
    assert rows["Student C"]["Note"] == "There is only the old draft." and sheet["A4"].data_type == "s"


def test_the_new_drafts_graphs_can_stand_for_them_next_time(cli, classes, tmp_path):
    assert cli("compare", *classes, "--format", "graphs", "-o", tmp_path / "second.jsonl").code == 0
    result = cli("compare", tmp_path / "second.jsonl", classes[1], "--format", "json")
    assert [(own["id"], own["elements"]) for own in json.loads(result.out)] == [
        (name, []) for name in ("Student B", "Student A", "=Student D")
    ]


def test_a_damaged_first_line_fails_alone_and_the_other_graphs_are_not_parsed_again(cli, classes):
    classes[0].write_text('{"id": "cut sho\n' + classes[0].read_text())
    result = cli("compare", *classes, "-f", "jsonl", "--model", "never loaded")
    assert (result.code, len(result.out.splitlines())) == (1, 2) and "line 1" in result.err


def test_an_unclear_pair_fails_and_the_others_are_compared(cli, classes):
    with classes[1].open("a") as file:
        file.write(json.dumps(school_essay(THESIS, "Student A")) + "\n")
    result = cli("compare", *classes, "-f", "jsonl")
    assert (result.code, len(result.out.splitlines())) == (1, 1)
    assert "not clear which drafts belong together (old: Student A; new: Student A, Student A (2))" in result.err


def test_namesakes_are_told_apart_and_a_problem_of_both_drafts_is_told_once(cli, tmp_path):
    (table := tmp_path / "class.csv").write_text("Student ID,Name,text\n7,Student A,Ban cars.\n8,Student A,\n")
    lines = cli("compare", table, table, "--id-column", "Student ID").out.splitlines()
    assert [lines[0], *lines[-2:]] == ["Student A (7)", "Student A (8)", "  Both drafts: The essay is blank."]


def test_outputs_follow_the_one_rule(cli, classes, tmp_path):
    (mine := tmp_path / "changes.html").write_text("my notes")
    assert "one of the inputs" in cli("compare", *classes, "-o", classes[0], "--overwrite").err
    assert "cannot be written as .pdf" in cli("compare", *classes, "-o", tmp_path / "changes.pdf").err
    assert "--overwrite" in cli("compare", *classes, "-o", mine).err and mine.read_text() == "my notes"
    result = cli("compare", classes[0], tmp_path / "missing.txt", "-o", mine, "--overwrite")
    assert (result.code, mine.read_text()) == (1, "my notes") and "missing.txt" in result.err
    assert [cli("compare", *classes, "-o", mine, *flags).code for flags in (["--overwrite"], [])] == [0, 0]


def test_saved_corrections_carry_over(cli, tmp_path):
    for side, text in {"old": ESSAY, "new": ESSAY + "\nThank you for reading all of this."}.items():
        (tmp_path / side).mkdir()
        (tmp_path / side / "Student A.txt").write_text(text, encoding="utf-8")
    (essay,), saved = essays_in(tmp_path / "old"), SavedCorrections(tmp_path / "corrections")
    start = ESSAY.index(list(filter(None, ESSAY.splitlines()))[1])
    mark = Element(
        type="Counterclaim",
        start=start,
        end=ESSAY.index(".", start) + 1,
        text=ESSAY[start : ESSAY.index(".", start) + 1],
    )
    saved.change(essay, saved.places([essay])[0], lambda graph: replace(graph, elements=(mark,)))
    for old, flags in (tmp_path / "old", ["--corrections", saved.folder]), (saved.folder, []):
        (line,) = lines(cli("compare", old, tmp_path / "new", "-f", "jsonl", *flags))
        assert line["new"]["elements"][0] == vars(mark)


def test_a_copy_in_another_format_has_no_change(cli, tmp_path, program):
    document, paragraphs = docx.Document(), list(filter(None, ESSAY.splitlines()))
    for paragraph in paragraphs:
        document.add_paragraph(paragraph.replace("'", "’"))
    document.save(tmp_path / "copy.docx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = [program("soffice"), profile, "--headless", "--convert-to", "pdf", "copy.docx"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    (tmp_path / "copy.md").write_text("# " + "\n\n".join(paragraphs).replace(" the ", " **the** "), encoding="utf-8")
    (tmp_path / "copy.html").write_text("".join(f"<p>{own}</p>" for own in paragraphs), encoding="utf-8")
    (tmp_path / "copy.txt").write_text("\n\n".join(map(fill, paragraphs)), encoding="utf-16", newline="\r\n")
    old = claimgraph.parse(ESSAY)
    for path in tmp_path.glob("copy.*"):
        changes = claimgraph.compare(old, essays_in(path)[0].text)
        assert ({own.change for own in changes.passages}, changes.elements) == ({"same"}, ()), path.name
        assert [(e.type, e.target) for e in changes.new.elements] == [(e.type, e.target) for e in old.elements]
        assert (changes.new.relations, changes.new.verdicts) == (old.relations, old.verdicts)


def test_the_page_leads_from_who_gained_what_to_the_changed_words(cli, classes, tmp_path, browser):
    with classes[0].open("a") as old, classes[1].open("a") as new:
        old.write(json.dumps({"id": MARKUP, "text": f"Cars. {MARKUP}", "components": []}) + "\n")
        new.write(json.dumps({"id": MARKUP, "text": f"{MARKUP} more", "components": []}) + "\n")
    assert cli("compare", *classes, "-o", tmp_path / "changes.html").code == 0
    page = browser.new_page(viewport={"width": 375, "height": 667})
    page.goto((tmp_path / "changes.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    gained = page.locator(".gains > div", has_text="An answer to it").get_by_role("link")
    expect(gained).to_have_text(["Student B"])
    gained.press("Enter")
    expect(page.locator(".shown .findings li")).to_contain_text(["Counterclaim is now answered"])
    expect(page.locator(".shown .text ins")).to_have_text(["Yet vans could still come before nine each morning."])
    page.locator(".shown").get_by_role("link", name="Next").first.click()
    expect(page.locator(".shown .text :is(del, ins)")).to_have_text(["cleaner", "purer"])
    expect(page.locator("#essay-4 .draft").last).to_have_text(f"{MARKUP} more")
    assert page.evaluate("window.broken") is None
    page.close()


def test_a_notebook_shows_the_drafts_side_by_side():
    drafts = (claimgraph.Graph(text=f"Cars are {word}.") for word in ("loud", "noisy"))
    assert "&gt;noisy&lt;/ins&gt;" in claimgraph.compare(*drafts)._repr_html_()
