"""The report and the page of differences, in a real browser."""

import csv
import io
import json
import re
import zipfile
from dataclasses import replace
from operator import methodcaller

import openpyxl
import pypdfium2
import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from playwright.sync_api import expect

from any_graphs import MARKUP, graphs, marked_up
from claimgraph import Graph
from claimgraph.formats.labels import links_with_stances
from claimgraph.inputs.submission import Essay
from claimgraph.jobs.outputs import Output
from claimgraph.model_code.scheme import Roles
from claimgraph.report.differences import write_differences
from claimgraph.report.html import write_report
from claimgraph.report.summary import NOT_ENGLISH
from support import ESSAY_FILE, graph, sample_graphs, school_essay

ESSAY = (
    "Cars\nWe [M ban cars].\n[C+ It is calm].\n[C- It costs], as [P+2 signs are dear]. Yet [P-2 fines pay].\nThe end."
)
ELEMENTS = (
    "Cars\n[Position We ban cars.]\n[Claim It is calm.]\n[Counterclaim It costs,] [Evidence as signs are dear.] "
    "[Rebuttal Yet fines pay.]\n[Concluding Statement The end.]"
)
VERDICTS = {"argument": "yes", "thesis": "yes", "counter_argument": "yes", "answer": "unsure"}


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

    def show(*parsed, width=1200):
        path = tmp_path_factory.mktemp("report") / "report.html"
        Output("html", path, is_batch=len(parsed) > 1).save(parsed)
        tab.set_viewport_size({"width": width, "height": 800})
        tab.mouse.move(0, 0)
        tab.goto(path.as_uri())
        return tab

    yield show
    assert troubles == []


def essay(markup=ESSAY, name="cars"):
    return Graph.from_dict(graph(markup, name))


def school(name="cars", score=0.9, **fields):
    """The same essay with its elements, as a model gives it."""
    data = graph(ESSAY, name) | {"elements": school_essay(ELEMENTS)["elements"]}
    scored = {
        part: [item | {"score": score} for item in data[part]] for part in ("components", "relations", "elements")
    }
    return replace(Graph.from_dict(data | scored), **fields)


def sheets(page):
    return [sheet.get_textpage().get_text_range() for sheet in pypdfium2.PdfDocument(page.pdf())]


def facts(page):
    return {
        name: " ".join(text.split())
        for name, text in zip(*(page.locator(tag).all_text_contents() for tag in ("dt", "dd")), strict=True)
    }


def test_markup_stays_text(report):
    parsed = marked_up(MARKUP)
    page = report(parsed, Essay.unread("a", MARKUP))
    assert (
        page.locator("tbody th").first.text_content() == MARKUP
        and MARKUP in page.locator("tbody tr").nth(1).text_content()
    )
    page.locator("tbody a").first.click()
    expect(page.locator(".shown .quote")).to_have_text([item.text for item in parsed.components])
    assert page.evaluate("window.broken") is None and page.locator("img, body script").count() == 0


@settings(max_examples=15)
@given(graphs(scores=True))
def test_all_of_any_graph_is_shown_once(parsed):
    write_report([parsed], stream := io.StringIO(), indexed=False)
    page = BeautifulSoup(stream.getvalue(), "lxml")
    assert "".join("".join(own.text for own in page.select(".text")).split()) == "".join(parsed.text.split())
    quotes = [own.text.split() for own in page.select(".quote")]
    assert sorted(quotes) == sorted(item.text.split() for item in parsed.components)
    assert len(page.select(".link")) == len(links_with_stances(parsed, Roles.of(parsed)))
    assert len(page.select(".text mark[data-tag]")) == len(parsed.components)


def test_overlapping_components_and_a_very_long_chain_are_shown_whole(report):
    chain = essay("[C+ c] " + " ".join(f"[P+{index} p{index}]" for index in range(1100)))
    page = report(replace(chain, components=(replace(chain.components[0], end=4), *chain.components[1:])))
    assert page.locator(".node").count() == 1101
    page.locator(".node .quote").first.hover()
    expect(page.locator("mark.lit")).to_have_text(["c ", "p0"])


def test_pointing_at_either_side_marks_the_other(report):
    page = report(essay())
    page.locator("mark", has_text="fines pay").hover()
    expect(page.locator(".node.lit")).to_have_text("P2 Premise attacks CA1 fines pay")
    page.locator(".quote", has_text="It is calm").hover()
    expect(page.locator("mark.lit")).to_have_text("It is calm")


def test_the_keyboard_leads_from_a_fact_to_the_essay_and_to_the_map(report):
    page = report(essay())
    page.get_by_role("button", name="Print").press("Tab")
    expect(page.locator(".node.lit .quote")).to_have_text("ban cars")
    for place in ("mark.thesis[data-keys]", ".node.thesis", "mark.thesis[data-keys]"):
        page.keyboard.press("Enter")
        expect(page.locator(place)).to_be_focused()


def test_an_essay_is_shown_by_its_elements_with_an_outline_that_follows_the_targets(report):
    page = report(school(verdicts=VERDICTS))
    outline = """nodes => nodes.map(node => [node, node.parentNode.parentNode.closest("li")?.firstElementChild]
        .map(own => own?.querySelector(".tag").textContent ?? null))"""
    assert page.locator(".outline .node").evaluate_all(outline) == [
        ["Th1", None],
        ["Cl1", "Th1"],
        ["Co1", "Th1"],
        ["Ev1", "Co1"],
        ["Re1?", "Co1"],
        ["En1", None],
    ]
    expect(page.locator(".finer .node").first).to_be_hidden()
    page.locator(".finer summary").click()
    expect(page.locator(".finer .legend mark")).to_have_text(["Major claim", "Point for", "Point against", "Premise"])
    assert "to check" not in page.locator("main").inner_text().lower()


def test_an_element_is_marked_on_both_sides_of_a_paragraph_break(report):
    page = report(Graph.from_dict(school_essay("[Position We ban cars.] [Evidence It is calm.\nIt is clean.]")))
    expect(page.locator(".text mark.premise")).to_have_text(["It is calm.", "It is clean."])
    page.locator(".text mark.premise").first.click()
    expect(page.locator(".node.premise")).to_be_focused()


@pytest.mark.parametrize("means", ["click", "tap", "keyboard"])
def test_a_passage_leads_to_what_it_backs_and_to_what_backs_it(browser, report, means):
    page = report(school(verdicts=VERDICTS))
    if means == "tap":
        address, page = (
            page.url,
            browser.new_page(has_touch=True, is_mobile=True, viewport={"width": 360, "height": 640}),
        )
        page.goto(address)
    use = (lambda item: item.press("Enter")) if means == "keyboard" else methodcaller(means)
    for tag, words in [("Th1", "We ban cars."), ("Ev1", "as signs are dear."), ("Re1?", "Yet fines pay.")]:
        use(page.locator(".picture mark", has_text="It costs,"))
        use(page.locator(".node:focus").get_by_role("button", name=tag))
        expect(page.locator("mark.lit:focus")).to_have_text(words)
        expect(page.locator("mark.lit")).to_be_in_viewport()


def test_after_a_link_the_passage_is_lit_and_not_the_one_under_the_pointer(report):
    long = "[Evidence " + "It is calm here. " * 400 + "]\n"
    page = report(Graph.from_dict(school_essay(f"{long}[Position Ban cars.]\n{long}")))
    page.evaluate("scrollTo(0, 60)")
    box = page.locator(".facts").get_by_role("button", name="Th1").bounding_box()
    x, y = box["x"] + 5, box["y"] + 5
    page.mouse.click(x, y)
    page.mouse.move(x + 2, y + 1)
    assert "calm" in page.evaluate("point => document.elementFromPoint(...point).closest('.text').textContent", [x, y])
    expect(page.locator("mark.lit")).to_have_text("Ban cars.")
    page.locator(".quote").last.hover()
    expect(page.locator("mark.lit")).to_have_class("premise lit")


def test_the_facts_give_each_verdict_and_only_tags_that_are_on_show(report):
    page = report(school(verdicts=VERDICTS))
    assert facts(page) == {
        "Thesis found": "yes We ban cars. Th1",
        "Counter-argument": "yes See Co1",
        "Answer to it": "unsure There may be one in Re1?",
    }
    on_show = page.locator(".text mark:visible").evaluate_all("marks => marks.map(mark => mark.dataset.tag)")
    assert set(page.locator(".facts .tag").all_text_contents()) < set(on_show)


def test_an_essay_in_which_no_element_was_found_has_no_clear_position(report):
    parsed = school(elements=(), verdicts=dict.fromkeys(VERDICTS, "no") | {"argument": "unsure"})
    page = report(parsed)
    assert list(facts(page).values()) == ["no No clear position.", "no None was found.", "no None was found."]
    expect(page.locator(".nothing")).to_contain_text("unsure whether this text makes an argument")
    expect(page.locator("mark:visible")).to_have_count(0)


def test_types_differ_in_more_than_colour(report):
    marks = report(essay()).locator(".legend mark")
    assert marks.all_text_contents() == ["Major claim", "Claim for", "Claim against", "Premise"]
    assert len(set(marks.evaluate_all("marks => marks.map(mark => getComputedStyle(mark).borderBottomStyle)"))) == 4


def test_the_facts_are_stated_and_the_report_is_no_grade(report):
    page = report(essay())
    assert facts(page) == {
        "Thesis found": "yes ban cars MC1",
        "Counter-argument": "yes See CA1",
        "Answer to it": "yes The essay answers CA1",
    }
    assert "This is not a grade" in page.locator(".notice").text_content()


def test_a_models_facts_are_hedged_and_its_doubts_are_named(report):
    parsed = essay()
    scored = tuple(replace(item, score=0.4 if item.id == 1 else 0.9) for item in parsed.components)
    page = report(replace(parsed, components=scored))
    assert facts(page)["Counter-argument"] == "unsure There may be one in CA1"
    assert page.locator(".node:has(.doubt) .quote").all_text_contents() == ["It is calm"]


def test_a_fact_names_a_few_components_and_counts_the_rest(report):
    assert facts(report(essay("[C- a] " * 9)))["Counter-argument"] == "yes See CA1 CA2 CA3 CA4 CA5 and 4 more"


@pytest.mark.parametrize(("text", "message"), [("", "is blank"), ("Hello \ud83d\0.", "Nothing is marked")])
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
    named = replace(Essay.of_graph(essay(name="007")), columns=roster, meta={"Class": "7b"})
    page = report(
        named,
        replace(Essay.unread("a", "It is damaged."), file="Student B_102_assignsubmission_file_/a.pdf"),
        width=340,
    )
    expect(page.locator("tbody th")).to_have_text([f"Student {MARKUP}", "Student B"])
    expect(page.locator("[data-heading=Class], [data-fact=quote]")).to_have_text(
        ["7b", "ban cars", "", "No result. It is damaged."]
    )
    expect(page.locator("#index .failures")).to_have_text("Essays with no result: 1. Each row says why.")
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


def test_a_sorted_class_prints_in_that_order_with_the_name_on_each_page(report):
    def long(name, paragraphs):
        return Graph.from_dict(
            school_essay("[Position Ban cars.]\n" + f"[Evidence {'It is calm. ' * 50}]\n" * paragraphs, name)
        )

    page = report(long("Student A", 1), long("Student B", 9), essay(name="Student C"))
    for _ in range(2):
        page.get_by_role("button", name="Name").click()
    page.get_by_role("link", name="Show every essay").click()
    expect(page.locator("h1:visible")).to_have_count(4)
    names = ["".join(re.findall(r"Student (\w)", sheet)) for sheet in sheets(page)]
    assert re.fullmatch("CBA C B( B)+ A", " ".join(names))


def test_a_bar_leads_to_its_students_by_keyboard_on_a_phone_and_the_theses_print_on_one_page(report):
    thesis = "I think that our school should start an hour later, because students who have slept learn more in class."
    long = Graph.from_dict(school_essay(f"[Position {thesis}] [Claim It is calm.]"))
    kinds = [school(verdicts=VERDICTS), long, long]
    page = report(*(replace(kinds[n % 3], id=f"Student {n}") for n in range(30)), width=340)
    bars = page.get_by_role("group", name="Answer to it").get_by_role("button")
    expect(bars).to_have_text(["Yes 0", "No 20", "Unsure 10"])
    looks = page.locator(".glance > :last-child :enabled i").evaluate_all(
        "bars => bars.map(bar => [bar.offsetWidth, bar.parentNode.offsetHeight, getComputedStyle(bar).backgroundImage])"
    )
    assert abs(looks[0][0] - 2 * looks[1][0]) < 3 and looks[0][1] >= 44 and looks[0][2] != looks[1][2]
    assert page.evaluate("document.documentElement.scrollWidth") <= 340

    page.get_by_role("link", name="Only the theses").click()
    expect(page.locator("thead th:visible")).to_have_text(["Name", "Thesis, or why there is none", "Thesis found"])
    [sheet] = sheets(page)
    assert sheet.count("Student") == 30 and sheet.count("I think") == 20

    bars.last.press("Enter")
    page.reload()
    expect(page.locator("#filter span")).to_have_text("Answer to it: Unsure. 10 of 30.")
    expect(page.locator("tbody a:visible")).to_have_text([f"Student {n}" for n in range(0, 30, 3)])
    page.get_by_role("link", name="Student 3", exact=True).click()
    page.get_by_role("link", name="Next").first.click()
    expect(page.locator("h1:visible")).to_have_text("Student 6")
    page.get_by_role("link", name="All essays").first.click()
    page.get_by_role("link", name="Show every essay").click()
    expect(page.locator(".essay:visible")).to_have_count(10)


def test_back_from_an_essay_is_the_same_place_in_the_list(report):
    page = report(*(essay(name=f"Student {number}") for number in range(30)), width=400)
    link = page.get_by_role("link", name="Student 22")
    link.scroll_into_view_if_needed()
    place = page.evaluate("scrollY")
    link.click()
    page.get_by_role("link", name="Next").first.wait_for()
    page.go_back()
    expect(link).to_be_focused()
    assert page.evaluate("scrollY") == place > 1000


def test_the_gradebook_and_the_report_agree_and_a_kept_column_sorts_by_value_and_prints(tab, cli, tmp_path):
    periods = ["10", "9.5", "9.25", "-1", ""]
    texts = [ESSAY_FILE.read_text(), "", *(data["text"][:400] for data in sample_graphs()[:3])]
    with (tmp_path / "class.csv").open("w", newline="") as file:
        rows = (
            [f"Student {name}", f"{name}@example.org", *own] for name, *own in zip("ABCDA", periods, texts, strict=True)
        )
        csv.writer(file).writerows([["Student name", "Email", "Period", "Essay text"], *rows])
    outputs = [f"-o{tmp_path}/class.{suffix}" for suffix in ("xlsx", "html")]
    assert cli("parse", tmp_path / "class.csv", "--keep-column", "Period", *outputs).code == 0
    tab.goto((tmp_path / "class.html").as_uri())
    sheet = agreeing_sheet(tab, tmp_path / "class.xlsx")
    assert [row[:3] for row in sheet[:3]] == [
        ("Name", "Essay", "Period"),
        ("Student A", "class-2", 10),
        ("Student B", "class-3", 9.5),
    ]
    assert "example.org" not in tab.content()
    tab.get_by_role("button", name="Period").click()
    expect(tab.locator("[data-heading=Period]")).to_have_text(["-1", "9.25", "9.5", "10", ""])
    tab.emulate_media(media="print")
    tab.set_viewport_size({"width": 680, "height": 800})  # A4 within its margins
    assert tab.locator("table").bounding_box()["width"] <= 680
    tab.emulate_media(media="null")
    assert all(word in sheets(tab)[0] for word in ("Period", "9.25", "Words"))


def agreeing_sheet(page, path):
    """The sheet that the workbook opens on, once it is seen to hold the same as the page's index."""
    workbook = openpyxl.load_workbook(path)
    assert (workbook.sheetnames, workbook.active.title) == (["Essays", "Class", "At a glance", "Theses"], "Class")
    assert [bool(sheet.sheet_view.tabSelected) for sheet in workbook] == [False, True, False, False]
    shown = page.locator("tr").evaluate_all("rows => rows.map(row => [...row.cells].map(cell => cell.textContent))")
    rows = list(workbook.active.values)
    assert [["" if cell is None else str(cell) for cell in row] for row in rows] == shown
    counts = [cell for row in workbook["At a glance"]["B2:E4"] for cell in row]
    assert [str(cell.value) for cell in counts] == page.locator(".glance b").all_text_contents()
    for cell, bar in zip(counts, page.locator(".glance button").all(), strict=True):
        assert bool(cell.hyperlink) == bool(cell.value)
        if cell.hyperlink and cell.row == 3:
            head = workbook["At a glance"][cell.hyperlink.location.partition("!")[2]]
            bar.click()
            names = [own.value for own in workbook["At a glance"][head.column_letter][head.row :] if own.value]
            assert names == page.locator("tbody th:visible").all_text_contents()
    page.get_by_role("button", name="Show the whole class").click()
    quote = rows[0].index("Thesis, or why there is none")
    assert list(workbook["Theses"].values) == [(row[0], *row[quote : quote + 2]) for row in rows]
    with zipfile.ZipFile(path) as archive:
        assert b"'At a glance'!$B$2:$B$4" in archive.read("xl/charts/chart1.xml")
    return rows


def test_every_kind_of_result_has_the_same_row_in_the_gradebook_and_the_report(report, tmp_path):
    kinds = [
        school(verdicts=VERDICTS),
        school(score=None, corrected=True),
        essay(),
        Graph(text="Once upon a time.", verdicts={"argument": "no"}),
        Graph(text="Hola.", verdicts={"english": "no"}),
        Essay.unread("a", "It is damaged."),
    ]
    parsed = [
        replace(Essay.of_graph(own), id="essay", file=f"Student {name}/essay.txt")
        for name, own in zip("ABCDEF", kinds, strict=True)
    ]
    Output("summary", tmp_path / "class.xlsx", True).save(parsed)
    nothing = (None,) * 6
    assert agreeing_sheet(report(*parsed), tmp_path / "class.xlsx") == [
        (
            "Name",
            "Thesis, or why there is none",
            "Thesis found",
            "Counter-argument",
            "Answer to it",
            "Claims",
            "Evidence",
            "Premises",
            "Words",
            "Corrected",
        ),
        ("Student A", "We ban cars.", "yes", "yes", "unsure", 1, 1, None, 18, None),
        ("Student B", "We ban cars.", "yes", "yes", "yes", 1, 1, None, 18, "yes"),
        ("Student C", "ban cars", "yes", "yes", "yes", 2, None, 2, 18, None),
        ("Student D", "No argument was found.", *nothing, 4, None),
        ("Student E", f"No result. {NOT_ENGLISH}", *nothing, 1, None),
        ("Student F", "No result. It is damaged.", *nothing, None, None),
    ]


def test_a_graph_displays_itself_in_a_frame_that_fits_it(tab):
    tab.set_content(marked_up()._repr_html_())
    frame = tab.frame_locator("iframe")
    frame.locator(".node.thesis .quote").hover()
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
            "1 Other label. Gold: Major claim. Predicted: Claim for.",
            "2 Other span. Gold: “It is calm”. Predicted: “is calm”.",
            "4 Other link. Gold: supports 3. Predicted: supports 2.",
            "5 Missed. Gold: Premise. Predicted: nothing.",
            "6 Extra. Gold: nothing. Predicted: Major claim.",
        ]
    )
    tab.locator(".notes li").nth(1).hover()
    expect(tab.locator("mark.lit")).to_have_text(["It", "is calm", "is calm"])
    expect(tab.locator(".content .differs")).to_have_text(["It", "It"])


@pytest.mark.parametrize("part", ["components", "elements"])
def test_the_page_of_differences_has_a_tag_for_each_type(tab, part):
    data = school_essay("[Claim It is calm.] [Counterclaim It costs.] [Concluding Statement Ban them.]")
    spans = [item | {"id": number} for number, item in enumerate(data.pop("elements"))]
    parsed, page = Graph.from_dict(data | {part: spans}), io.StringIO()
    write_differences([(parsed, parsed)], 1, page, indexed=False)
    tab.goto("about:blank")
    tab.set_content(page.getvalue())
    assert len(set(tab.locator(".legend mark").evaluate_all("marks => marks.map(mark => mark.dataset.tag)"))) == 3
