"""What Blackboard, Canvas and Google Docs put around an essay is no part of it."""

import pytest

from support import essays_in

TEXT = "Tea calms us.\n\nSchools should serve it."
PAGE = "<p>Tea calms us.{}</p><p>Schools should serve it.{}</p>"
NOTHING_TYPED = "There is no student submission text data for this assignment."


@pytest.fixture
def read(tmp_path):
    def read(files):
        for name, content in files.items():
            (tmp_path / name).write_bytes(content.encode())
        return essays_in(tmp_path)

    return read


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_blackboard_receipt_gives_its_typed_text_or_names_the_student_of_a_file(read, line_end):
    def receipt(letter, typed):
        lines = [f"Name: Student {letter} (u{letter})", "Assignment: Tea", "", "Submission Field:", typed, ""]
        return line_end.join([*lines, "Comments:", "Sorry that it is late.", "", "Files:", ""])

    a, b, c = (f"Tea_u{letter}_attempt_2024-11-30-23-59-00" for letter in "ABC")
    files = {f"{a}.txt": receipt("A", NOTHING_TYPED), f"{a}_tea.txt": TEXT}
    essays = read(files | {f"{b}.txt": receipt("B", PAGE.format("", "")), f"{c}.txt": receipt("C", NOTHING_TYPED)})
    assert [(essay.student, essay.text) for essay in essays] == [
        ("Student A", TEXT),
        ("Student B", TEXT),
        ("Student C", ""),
    ]
    assert "only a receipt" in essays[2].problem


def test_the_heading_of_a_canvas_page_names_the_student_and_is_no_part_of_the_essay(read):
    heading = "Tea: a debate: Student C"
    page = f"<html><head><title>{heading}</title></head><body><h1>{heading}</h1><div{{}}>{PAGE.format('', '')}</div>"
    canvas, other = read({"a.html": page.format(' style="width: 600px; padding: 9px"'), "b.html": page.format("")})
    assert (canvas.student, canvas.text, other.text) == ("Student C", TEXT, f"{heading}\n\n{TEXT}")


def test_a_page_that_only_leads_elsewhere_is_a_link(read):
    [essay] = read({"a.html": '<meta http-equiv="REFRESH" content="3;URL=https://example.org/?a=1"><p>Go.</p>'})
    assert (essay.text, essay.state) == ("", "skipped")
    assert "A link was handed in: https://example.org/?a=1." in essay.problem


def test_a_saved_page_with_an_essay_is_read_although_it_redirects(read):
    redirect = '<noscript><meta http-equiv="refresh" content="0; url=/no-script"></noscript>'
    [essay] = read({"a.html": redirect + PAGE.format("", "") * 20})
    assert essay.text == "\n\n".join([TEXT] * 20)


@pytest.mark.parametrize(
    ("name", "content", "left_out"),
    [
        ("a.txt", "Tea[a][b] calms us.\n\nSchools should serve it.[c]\n[a]Why?\nSay.\n[b]ok\n[c]Good.", "comments"),
        (
            "a.html",
            "<div>" + PAGE.format('<sup><a href="#cmnt7">[g]</a></sup>', "") + "</div>"
            '<div><p><a href="#cmnt_ref7">[g]</a>Why?</p><p>Say more.</p></div>',
            "comments",
        ),
        (
            "a.html",
            PAGE.format("", '<a href="#ftnt1">[1]</a>') + '<div><p><a href="#ftnt_ref1" id="ftnt1">1</a>A</p></div>',
            "footnotes",
        ),
        ("a.md", TEXT.replace("us.", f"us.![A cup](data:image/png;base64,{'QUJD' * 1_100_000})"), "pictures"),
    ],
    ids=range(4),
)
def test_comments_notes_and_pictures_from_google_docs_are_left_out(read, name, content, left_out):
    [essay] = read({name: content})
    assert essay.text == TEXT and essay.notes[0].text.endswith(f"left out of the essay: {left_out}.")


@pytest.mark.parametrize("text", ['She wrote that "[a]ll tea calms".\n[a]nd so it does.', "Or:\n[a] tea\n[b] milk"])
def test_other_letters_in_brackets_stay(read, text):
    assert read({"a.txt": text})[0].text == text
