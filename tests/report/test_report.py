"""The report and the page of differences, in a real browser."""

import json
import re
from dataclasses import replace

import pypdfium2
import pytest
from hypothesis import given, settings
from playwright.sync_api import expect

from any_graphs import MARKUP, graphs, marked_up
from claimgraph import Graph
from claimgraph.model_code.graph import Origin
from claimgraph.report.outputs import Output
from support import graph, sample_graphs, school_essay

ESSAY = (
    "Cars\nWe [M ban cars].\n[C+ It is calm].\n[C- It costs], as [P+2 signs are dear]. Yet [P-2 fines pay].\nThe end."
)


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page()


@pytest.fixture(scope="module")
def report(tab, tmp_path_factory):
    """Opens a page. Each test also shows that it fetches nothing and raises no error."""
    troubles = []
    tab.on("request", lambda request: request.url.startswith("file:") or troubles.append(request.url))
    tab.on("pageerror", lambda error: troubles.append(error))
    tab.on("console", lambda message: troubles.append(message.text))

    def show(*parsed, width=1200, failures=()):
        path = tmp_path_factory.mktemp("report") / "report.html"
        Output("html", path, is_batch=len(parsed) > 1).save(parsed, failures)
        tab.set_viewport_size({"width": width, "height": 800})
        tab.mouse.move(0, 0)
        tab.goto(path.as_uri())
        return tab

    yield show
    assert troubles == []


def essay(markup=ESSAY, name="cars"):
    return Graph.from_dict(graph(markup, name))


def facts(page):
    return {
        name: " ".join(text.split())
        for name, text in zip(*(page.locator(tag).all_text_contents() for tag in ("dt", "dd")), strict=True)
    }


def test_markup_stays_text(report):
    parsed = marked_up(MARKUP)
    page = report(parsed, parsed, failures=[MARKUP])
    assert page.locator(".failures li").text_content() == page.locator("tbody th").first.text_content() == MARKUP
    page.locator("tbody a").first.click()
    expect(page.locator(".shown .quote")).to_have_text([item.text for item in parsed.components])
    assert page.evaluate("window.broken") is None and page.locator("img, body script").count() == 0


@settings(max_examples=15)
@given(graphs(scores=True))
def test_all_of_any_graph_is_shown_once(report, parsed):
    page = report(parsed)
    assert "".join("".join(page.locator(".text").all_text_contents()).split()) == "".join(parsed.text.split())
    quotes = [text.split() for text in page.locator(".quote").all_text_contents()]
    assert sorted(quotes) == sorted(item.text.split() for item in parsed.components)
    assert page.locator(".link").count() == len(parsed.relations)
    assert page.locator(".text mark[data-tag]").count() == len(parsed.components)


def test_overlapping_components_and_a_very_long_chain_are_shown_whole(report):
    chain = essay("[C+ c] " + " ".join(f"[P+{index} p{index}]" for index in range(1100)))
    page = report(replace(chain, components=(replace(chain.components[0], end=4), *chain.components[1:])))
    assert page.locator(".node").count() == 1101
    page.locator(".node").first.hover()
    expect(page.locator("mark.lit")).to_have_text(["c ", "p0"])


def test_pointing_at_either_side_marks_the_other(report):
    page = report(essay())
    page.locator("mark", has_text="fines pay").hover()
    expect(page.locator(".node.lit")).to_have_text(re.compile(r"P2 Premise\s+attacks C2\s+fines pay"))
    page.locator(".node", has_text="It is calm").hover()
    expect(page.locator("mark.lit")).to_have_text("It is calm")


def test_the_keyboard_leads_from_a_fact_to_the_essay_and_to_the_map(report):
    page = report(essay())
    page.get_by_role("button", name="Print").press("Tab")
    expect(page.locator(".node.lit .quote")).to_have_text("ban cars")
    for place in ("mark.thesis[data-keys]", ".node.thesis", "mark.thesis[data-keys]"):
        page.keyboard.press("Enter")
        expect(page.locator(place)).to_be_focused()


def test_an_essay_is_shown_by_its_elements_or_its_graph_with_the_doubts(report):
    marked = "Cars\n[Position We ban cars.]\n[Evidence It is calm.\nIt costs,] "
    marked += "[Counterclaim as signs are dear.] [Rebuttal Yet fines pay.]\nThe end."
    elements = [
        item | {"score": 0.3 if item["type"] == "Rebuttal" else 0.9} for item in school_essay(marked)["elements"]
    ]
    page = report(Graph.from_dict(graph(ESSAY) | {"elements": elements}))
    expect(page.locator("[data-reading=elements] .legend mark")).to_have_text(
        ["Thesis", "Evidence", "Counterclaim", "Rebuttal"]
    )
    expect(page.locator("[data-reading=elements] .text mark.premise")).to_have_text(["It is calm.", "It costs,"])
    expect(page.locator("mark", has_text="Yet fines")).to_have_attribute("data-tag", "Re1?")
    assert facts(page)["Counter-argument"].endswith("see Co1. It seems to answer in Re1. The model is unsure of this.")
    expect(page.locator(".node").first).to_be_hidden()
    page.get_by_label("Argument map").check()
    expect(page.locator(".node").first).to_be_visible()
    page.get_by_role("button", name="Co1").click()
    expect(page.locator("mark", has_text="as signs are dear.")).to_be_focused()


def test_types_differ_in_more_than_colour(report):
    marks = report(essay()).locator(".legend mark")
    assert marks.all_text_contents() == ["Thesis", "Claim for", "Claim against", "Premise"]
    assert len(set(marks.evaluate_all("marks => marks.map(mark => getComputedStyle(mark).borderBottomStyle)"))) == 4


def test_the_facts_are_stated_and_the_report_is_no_grade(report):
    page = report(essay())
    assert facts(page) == {
        "Thesis": "ban cars T1",
        "Counter-argument": "The essay raises one: see C2. It answers C2.",
        "Claims to check": "No support is linked to C1.",
    }
    assert "This is not a grade" in page.locator(".notice").text_content()


def test_a_models_facts_are_hedged_and_its_doubts_are_named(report):
    parsed = essay()
    scored = tuple(replace(item, score=0.4 if item.id == 1 else 0.9) for item in parsed.components)
    page = report(replace(parsed, components=scored))
    assert facts(page)["Counter-argument"].startswith("The essay seems to raise one")
    assert facts(page)["The model’s doubts"].startswith("The extent or type of C1. It can also be wrong")
    assert page.locator(".node:has(.doubt) .quote").all_text_contents() == ["It is calm"]


def test_a_fact_names_a_few_components_and_counts_the_rest(report):
    assert facts(report(essay("[M a] " * 9)))["Thesis"] == "a T1 T2 T3 T4 T5 and 4 more"


@pytest.mark.parametrize(("text", "message"), [("", "is blank"), ("Hello \ud83d\0.", "No argument was found")])
def test_an_empty_graph_says_so(report, text, message):
    assert message in report(Graph(text=text)).locator(".nothing").text_content()


@pytest.mark.parametrize(("width", "is_beside"), [(1200, True), (340, False)])
def test_the_map_stands_beside_its_paragraph_or_below_it_and_nothing_overflows(report, width, is_beside):
    page = report(essay(ESSAY.replace("dear", "x" * 300), "n" * 200), width=width)
    text, node = (page.locator(selector).bounding_box() for selector in (".text:has(.claim)", ".node.claim"))
    assert (node["x"] > text["x"] + text["width"], node["y"] < text["y"] + text["height"]) == (is_beside, is_beside)
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_the_index_sorts_by_number_and_leads_to_each_essay_and_back(report):
    page = report(*(essay("[M a] " + "word " * words, name) for name, words in [("a", 99), ("b", 8), ("c", 19)]))
    for order in ("bca", "acb"):
        page.get_by_role("button", name="Words").press("Enter")
        expect(page.locator("tbody th")).to_have_text(list(order))
    page.get_by_role("link", name="b", exact=True).click()
    expect(page.locator("h1:visible")).to_have_text("b")
    expect(page.get_by_role("link", name="Next")).to_have_count(0)
    page.get_by_role("link", name="Previous").last.click()
    page.reload()
    expect(page.locator("h1:visible")).to_have_text("c")
    page.go_back()
    page.get_by_role("link", name="All essays").first.click()
    expect(page.get_by_role("link", name="b", exact=True)).to_be_focused()
    expect(page.locator("tbody th")).to_have_text(list("acb"))


def test_the_index_names_each_student_and_says_why_one_has_no_result_also_on_a_phone(report):
    roster = {"Quiz name": "Cars", "First name": "Student", "Last name": MARKUP, "Class": "7b"}
    named = replace(essay(name="007"), origin=Origin(columns=roster), meta={"Class": "7b"})
    origin = Origin(file="Student B_102_assignsubmission_file_/a.pdf", problem="It is damaged.", state="failed")
    page = report(named, Graph(id="a", text="", origin=origin), failures=[origin.problem], width=340)
    expect(page.locator("tbody th")).to_have_text([f"Student {MARKUP} 007", "Student B a.pdf"])
    expect(page.locator("tbody td:not([data-fact])")).to_have_text(["7b", "No result. It is damaged.", ""])
    expect(page.locator("#index .failures")).to_have_text("1 has no result. Its row says why.")
    assert page.locator(".scrolls").evaluate("index => index.scrollWidth <= index.clientWidth")


@pytest.mark.parametrize(("media", "is_dark"), [("screen", True), ("print", False)])
def test_dark_mode_is_legible_and_is_not_printed(report, media, is_dark):
    def luminance(colour):
        channels = [(int(value) / 255) ** 2.2 for value in re.findall(r"\d+", colour)]
        return 0.2126 * channels[0] + 0.7152 * channels[1] + 0.0722 * channels[2]

    page = report(essay())
    page.emulate_media(color_scheme="dark", media=media)
    colours = page.locator("body, mark, .tag").evaluate_all(
        "items => items.map(item => getComputedStyle(item)).map(style => [style.color, style.backgroundColor])"
    )
    page.emulate_media(color_scheme="null", media="null")
    assert (luminance(colours[0][1]) < 0.1) == is_dark
    assert all((light + 0.05) / (dark + 0.05) > 4.5 for dark, light in (sorted(map(luminance, own)) for own in colours))


def test_a_class_prints_with_each_essay_on_a_new_page(report):
    essays = [Graph.from_dict(data) for data in sample_graphs("validation")[:3]]
    page = report(*essays)
    page.get_by_role("link", name="Show every essay").click()
    expect(page.locator("h1:visible")).to_have_count(4)
    sheets = [sheet.get_textpage().get_text_range() for sheet in pypdfium2.PdfDocument(page.pdf())]
    assert [sheet.split()[0] for sheet in sheets if "not a grade" in sheet][1:] == [parsed.id for parsed in essays]


def test_a_graph_displays_itself_in_a_frame_that_fits_it(tab):
    tab.set_content(marked_up()._repr_html_())
    frame = tab.frame_locator("iframe")
    frame.locator(".node.thesis").hover()
    expect(frame.locator("mark.lit")).to_have_text(marked_up().components[0].text)
    assert abs(tab.locator("iframe").bounding_box()["height"] - frame.locator("html").bounding_box()["height"]) < 3


def test_score_writes_a_page_of_the_differences(tab, cli, tmp_path):
    predicted = (
        "Cars We [C+ ban cars] . It [C+ is calm] . [C- It costs] , as [P+1 signs are dear] . "
        "Yet fines pay . [M The end] ."
    )
    for name, markup in [("predicted", predicted), ("gold", ESSAY)]:
        (tmp_path / f"{name}.json").write_text(json.dumps(graph(markup)))
    files = [tmp_path / "predicted.json", tmp_path / "gold.json"]
    assert cli("score", *files, "--html", files[1]).code == 2
    assert "component_100" in cli("score", *files, "--html", tmp_path / "page.html").out
    tab.goto((tmp_path / "page.html").as_uri())
    expect(tab.locator(".notes li")).to_have_text(
        [
            "1 Other label. Gold: Thesis. Predicted: Claim for.",
            "2 Other span. Gold: “It is calm”. Predicted: “is calm”.",
            "4 Other link. Gold: supports 3. Predicted: supports 2.",
            "5 Missed. Gold: Premise. Predicted: nothing.",
            "6 Extra. Gold: nothing. Predicted: Thesis.",
        ]
    )
    tab.locator(".notes li").nth(1).hover()
    expect(tab.locator("mark.lit")).to_have_text(["It is calm", "is calm"])
