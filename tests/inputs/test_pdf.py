"""What a page has besides the essay is left out and named, and nothing else is."""

import pytest

from support import essays_in

OPENING = ["Tea is the best drink that a school can offer to all of", "its pupils, as it calms them."]
ENDING = ["Coffee is quite another matter, and we should keep", "it for the teachers."]
ESSAY = f"{' '.join(OPENING)}\n{' '.join(ENDING)}"
ENCODING = "<</Differences[128/uni019F/uni01A9/uniE001]>>"


def line(height, text, size=12, left=72):
    """Text between carets is small and raised."""
    styles = [f"/F {size} Tf 0 Ts", f"/F {size * 0.6} Tf {size * 0.4} Ts"]
    shown = " ".join(f"{styles[index % 2]} ({part}) Tj" for index, part in enumerate(text.split("^")))
    return f"BT {left} {height} Td {shown} ET"


def lines(top, texts, **style):
    return [line(top - 14 * index, text, **style) for index, text in enumerate(texts)]


@pytest.fixture
def read(tmp_path):
    def read(*pages, page="", catalog="", more=()):
        fonts = f"/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding{ENCODING}>>>>>>"
        kids = " ".join(f"{3 + 2 * index} 0 R" for index in range(len(pages)))
        objects = [f"<</Type/Catalog/Pages 2 0 R{catalog}>>", f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"]
        for content in map("\n".join, pages):
            keys = f"/MediaBox[0 0 612 792]{fonts}{page}/Contents {len(objects) + 2} 0 R"
            objects.append(f"<</Type/Page/Parent 2 0 R{keys}>>")
            objects.append(f"<</Length {len(content)}>>stream\n{content}\nendstream")
        body = "".join(f"{number} 0 obj\n{item}\nendobj\n" for number, item in enumerate([*objects, *more], 1))
        (tmp_path / "a.pdf").write_text(f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF")
        return essays_in(tmp_path / "a.pdf")[0].text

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


@pytest.mark.parametrize(
    ("rotation", "matrix"),
    [(90, "0 1 -1 0 612 0"), (180, "-1 0 0 -1 612 792"), (270, "0 -1 1 0 0 792"), (90, "1 0 0 1 0 0")],
)
def test_a_page_that_is_turned_reads_as_an_upright_one(read, caplog, rotation, matrix):
    assert read([f"{matrix} cm", *lines(500, OPENING + ENDING)], page=f"/Rotate {rotation}") == ESSAY
    assert not caplog.text


@pytest.mark.parametrize("matrix", [".8 .6 -.8 .6", "0 .2 -.2 0", "1 0 0 1"])
def test_a_watermark_is_left_out(read, caplog, matrix):
    first, *rest = lines(708, OPENING + ENDING)
    assert read([first, f"BT /F 70 Tf {matrix} 90 660 Tm (DRAFT) Tj ET", *rest]) == ESSAY
    assert "a watermark" in caplog.text


def test_slanted_type_is_no_watermark(read):
    assert read([*lines(708, OPENING), "BT /F 12 Tf 1 0 .3 1 72 680 Tm (Drink it.) Tj ET"]).endswith("\nDrink it.")


@pytest.mark.parametrize("numbers", [lines(708, ["8", "9", "10", "11"], size=9, left=45), [line(680, "5", left=50)]])
def test_line_numbers_are_left_out(read, caplog, numbers):
    assert read(lines(708, OPENING + ENDING) + numbers) == ESSAY and "line numbers" in caplog.text


def test_a_number_that_begins_a_line_stays(read, caplog):
    assert read([line(708, "20 cups are enough for")]) == "20 cups are enough for" and not caplog.text


def test_ligatures_are_spelled_out_or_else_told(read, caplog):
    assert read([line(708, r"A be\201er na\200on.")]) == "A better nation." and not caplog.text
    assert read([line(708, r"An o\202ce.")]) and "some letters that could not be read" in caplog.text


@pytest.mark.parametrize("kind", ["/Subtype/FreeText/Contents", "/Subtype/Widget/FT/Tx/T(a)/V"])
def test_an_essay_that_was_typed_into_a_box_is_read(read, caplog, kind):
    box = f"<</Type/Annot/Rect[72 72 500 600]{kind}({ESSAY})>>"
    form = "/AcroForm<</Fields[5 0 R]>>" * ("Widget" in kind)
    assert read([line(708, "Is tea good for us?")], page="/Annots[5 0 R]", catalog=form, more=[box]) == ESSAY
    assert "the printed text around the boxes" in caplog.text


def test_a_teachers_note_on_a_page_is_left_out(read, caplog):
    note = "<</Type/Annot/Rect[72 72 500 600]/Subtype/FreeText/Contents(Say why.)>>"
    assert read(lines(708, OPENING + ENDING), page="/Annots[5 0 R]", more=[note]) == ESSAY and "comments" in caplog.text
