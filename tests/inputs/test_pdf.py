"""What a page has besides the essay is left out and named, and nothing else is."""

import pytest

from claimgraph.inputs.pdf import read_pdf

OPENING = ["Tea is the best drink that a school can offer to all of", "its pupils, as it calms them."]
ENDING = ["Coffee is quite another matter, and we should keep", "it for the teachers."]
ESSAY = f"{' '.join(OPENING)}\n{' '.join(ENDING)}"


def line(height, text, size=12, left=72):
    """Text between carets is small and raised."""
    styles = [f"/F {size} Tf 0 Ts", f"/F {size * 0.6} Tf {size * 0.4} Ts"]
    shown = " ".join(f"{styles[index % 2]} ({part}) Tj" for index, part in enumerate(text.split("^")))
    return f"BT {left} {height} Td {shown} ET"


def lines(top, texts, **style):
    return [line(top - 14 * index, text, **style) for index, text in enumerate(texts)]


@pytest.fixture
def read(tmp_path):
    def read(*pages):
        fonts = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
        kids = " ".join(f"{3 + 2 * index} 0 R" for index in range(len(pages)))
        objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"]
        for content in map("\n".join, pages):
            objects.append(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]{fonts}/Contents {len(objects) + 2} 0 R>>")
            objects.append(f"<</Length {len(content)}>>stream\n{content}\nendstream")
        body = "".join(f"{number} 0 obj\n{item}\nendobj\n" for number, item in enumerate(objects, 1))
        (tmp_path / "a.pdf").write_text(f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF")
        return read_pdf(tmp_path / "a.pdf")

    return read


@pytest.mark.parametrize(
    "margins",
    [
        [line(770, "3/4/24, 10:02 Tea", 8, 28), line(18, "file:///essays/tea.html 1/1", 8, 28)],
        [line(745, "Jo Bloggs, English 10"), line(40, "Hill School")],
        [line(52, "Copyright Hill School.", 9), line(40, "All rights reserved.", 9)],
    ],
)
def test_the_head_and_foot_of_a_single_page_are_left_out(read, caplog, margins):
    assert read([*margins, *lines(708, OPENING + ENDING)]) == ESSAY
    assert "left out of the essay: page numbers, headers or footers, such as" in caplog.text


def test_a_running_head_of_several_lines_is_left_out(read):
    head = lines(720, ["Jo Bloggs", "English 10"])
    assert read(head + lines(680, OPENING), head + lines(680, ENDING)) == ESSAY


def test_a_page_with_narrow_margins_keeps_its_title_and_its_last_lines(read, caplog):
    page = [line(745, "Tea", left=36), *lines(717, [OPENING[0]] * 47 + ENDING, left=36)]
    text = read(page)
    assert text.startswith("Tea\nTea is") and text.endswith("for the teachers.") and not caplog.text


@pytest.mark.parametrize(
    ("mark", "notes"),
    [
        ("^1^", lines(100, ["1. Jo Bloggs, Tea and", "Schools, page 4."], size=10)),
        ("^1,2^", lines(100, ["^1^ Jo Bloggs, Tea and Schools.", "^2^ The same."])),
        ("", lines(100, ["* Jo Bloggs says so."], size=9)),
    ],
)
def test_a_footnote_does_not_break_the_sentence_that_runs_over_the_page(read, caplog, mark, notes):
    first = [OPENING[0].replace("drink", f"drink{mark}"), OPENING[1] + mark, ENDING[0]]
    assert read(lines(160, first) + notes, lines(708, ENDING[1:])) == ESSAY
    assert "left out of the essay: notes." in caplog.text


def test_a_note_that_runs_on_to_the_next_page_is_left_out_there_too(read):
    first = [*lines(160, [OPENING[0], OPENING[1] + "^1^"]), line(100, "1 Jo Bloggs says so in", 9)]
    assert read(first, [*lines(708, ENDING), line(100, "her latest book.", 9)]) == ESSAY


def test_a_note_mark_is_left_out_and_other_raised_type_stays(read, caplog):
    text = read(lines(708, ["Tea calms.^12^ In the 21^st^ century, 10^6^ people on 5 km^2^ drink", "it daily."]))
    assert text == "Tea calms. In the 21st century, 106 people on 5 km2 drink it daily."
    assert "left out of the essay: raised note marks." in caplog.text


@pytest.mark.parametrize("last", ["Tea is balm, as a poet said.", "1. Boil the water."])
def test_small_type_that_is_no_note_stays(read, caplog, last):
    assert read([*lines(708, OPENING + ENDING), line(640, last, 10)]) == f"{ESSAY}\n{last}" and not caplog.text
