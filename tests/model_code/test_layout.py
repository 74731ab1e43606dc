import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.processing_parser import parser_passages
from claimgraph.model_code.settings import ParserSettings
from support import ESSAY, sample_graphs


def layout(text):
    document = Document.from_text(text)
    return [" ".join(document.words[i].form for i in part) for part in [document.title, *document.paragraphs]]


def wrapped(lines, width, between, **options):
    return between.join(textwrap.fill(line, width, break_on_hyphens=False, **options) for line in lines)


FORMS = {
    "crlf": lambda lines: "\r\n".join(lines),
    "cr": lambda lines: "\r".join(lines),
    "blank lines": lambda lines: "\n \n".join(lines),
    "indented": lambda lines: "\n".join(f"\t{line}  " for line in lines),
    "wrapped at 72 with blank lines": lambda lines: wrapped(lines, 72, "\n\n"),
    "wrapped at 60 with indents": lambda lines: wrapped(lines, 60, "\n", initial_indent="    "),
    "wrapped and double-spaced": lambda lines: wrapped(lines, 70, "\n\n").replace("\n", "\n\n"),
    "wrapped with crlf": lambda lines: wrapped(lines, 80, "\n\n").replace("\n", "\r\n"),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_layout_is_the_same_in_every_form(form):
    for essay in sample_graphs():
        lines = [line for line in essay["text"].split("\n") if line]
        expected = layout(essay["text"])
        assert expected[0] and len(expected) == len(lines)
        assert layout(FORMS[form](lines)) == expected


def test_wrapped_lines_with_no_marks_end_a_paragraph_only_at_a_short_line():
    text = "Tea\nTea is a drink that many people\nenjoy when they wake up each\nday.\nIt is cheap to make in\na pot."
    assert [part.split()[0] for part in layout(text)] == ["Tea", "Tea", "It"]


def test_a_lone_line_is_no_title():
    assert layout("Ban cars") == ["", "Ban cars"]


@pytest.mark.parametrize(
    "text",
    [
        "Cars " * 17 + ".\nSo ban them.",
        "Should schools ban phones? Of course they should!\nThey distract.",
        "I think that cars should go.\nThey are loud.",
        "We should ban cars from the centre of our cities because\nthey are loud and dirty.",
    ],
)
def test_a_first_line_of_prose_is_no_title(text):
    assert layout(text)[0] == ""


def test_a_name_and_date_above_and_a_signature_below_change_no_paragraphs_role():
    def passages(text):
        return [
            [word.form for word in (*prefix, *words)]
            for words, prefix in parser_passages(Document.from_text(text), ParserSettings())
        ]

    assert passages(f"Your Name\n3 March 2024\n{ESSAY}Sincerely,\nYour Name")[:-2] == passages(ESSAY)


@pytest.mark.parametrize(
    ("top", "title"),
    [
        ("Jo Bloggs\n3 March 2024\nTea", "Tea"),
        ("Jo B.\nMs. Smith\nEnglish 10\nPeriod 4\nMarch 3rd, 2024\n\nTea", "Tea"),
        ("Name: Jo Bloggs\n03/04/2024", ""),
        ("Tea\nby Jo Bloggs\n2024-03-04", "Tea"),
        ("Tea\nDear Principal,", "Tea"),
        ("Dear Principal,\nDo you like tea?", ""),
        ("# Tea\n\n## Introduction", "Tea"),
        ("---\nauthor: Jo\n---\nTea\n===", "Tea"),
    ],
)
@pytest.mark.parametrize("form", ["crlf", "wrapped at 72 with blank lines"])
def test_names_dates_and_greetings_are_no_title(top, title, form):
    body = ESSAY.split("\n")[2:-1]
    found = layout(f"{top}\n{FORMS[form](body)}")
    assert (found[0], found[-5:]) == (title, layout(ESSAY)[1:])


def test_sentences_on_lines_of_their_own_are_joined_up_to_the_next_blank_line():
    assert layout(ESSAY.replace("\n", "\n\n").replace(". ", ".\n")) == layout(ESSAY)


def test_empty_text_has_no_paragraphs():
    assert layout(" \n\u200b\n") == [""]


@given(st.text("aB .\n\r\t"))
def test_title_and_paragraphs_hold_each_word_once_from_the_title_on(text):
    document = Document.from_text(text)
    assert all(document.paragraphs)
    assert [i for part in [document.title, *document.paragraphs] for i in part] == list(
        range(document.title.start, len(document.words))
    )


@pytest.mark.parametrize("between", ["\n", "\n\n", "\r\n\r\n"])
@pytest.mark.parametrize("first", ["Schools should start an hour later.", "Schools must start later!"])
def test_a_first_line_that_is_a_sentence_can_be_the_thesis(first, between):
    title, opening, *_ = layout(between.join([first, "Teenagers are tired at eight.", "So let them sleep."]))
    assert (title, opening[:7]) == ("", "Schools")


@pytest.mark.parametrize(
    "top", ["Schools Should Start Later.\n", "# Schools should start later.\n", "Schools should start later.\n\n"]
)
def test_a_sentence_that_is_set_off_is_a_title(top):
    assert layout(f"{top}Teenagers are tired at eight.\nSo let them sleep.")[0].startswith("Schools")


def test_colour_codes_and_nuls_change_no_word():
    coloured = ESSAY.replace("the", "\x1b[1;32mt\0h\x1b[0me").replace("\n", "\x1b[K\0\n")
    assert layout(coloured) == layout(ESSAY)


def prose(text):
    document = Document.from_text(text)
    return [document.place(paragraph)["text"] for paragraph in document.prose]


BODY = ["Our town needs a pool. Summers are hot.", "Children swim in the quarry now. That is not safe."]


@pytest.mark.parametrize(
    "top",
    [
        "88 Harbour Road\nPortland, Oregon 97201\n1 May 2024\n\nDear Mayor,",
        "Student A\n5 Mill Lane, Apt. 2\nLeeds LS1 4AP\n\nThe Town Council\nDear councillors,",
        "P.O. Box 17\nstudent.a@example.org\n(555) 010-0199",
        "From: Student A <a@example.org>\nTo: The Mayor <mayor@example.org>\nSubject: a pool for our town, please\n"
        "Sent: Monday, 6 May 2024 09:12\n\nHello Mayor,",
    ],
)
def test_addresses_and_mail_headers_are_neither_title_nor_prose(top):
    text = "\n\n".join([top, *BODY, "Yours faithfully,\nStudent A"])
    assert (layout(text)[0], prose(text)) == ("", BODY)


@pytest.mark.parametrize(
    "heading",
    ["Safety", "Why it matters", "2. The Quarry", "## The quarry is deep.", "What Could Go Wrong?", "Reason one:"],
)
@pytest.mark.parametrize("between", ["\n", "\n\n"])
def test_a_section_heading_is_no_prose(heading, between):
    assert prose(between.join([BODY[0], heading, BODY[1]])) == BODY


@pytest.mark.parametrize("line", ["Pools are fun", "- cheaper lessons", "Lastly,", "so build one"])
def test_a_short_sentence_an_item_and_a_broken_line_are_prose(line):
    assert line in " ".join(prose("\n\n".join([BODY[0], line, BODY[1]])))


@pytest.mark.parametrize(
    "first", ["I believe our town needs a pool", "Our town needs a pool because it is hot", "our town needs a pool"]
)
def test_a_first_sentence_with_no_full_stop_is_no_title(first):
    assert prose("\n".join([first, *BODY])) == [first, *BODY]


def test_one_sentence_to_a_line_has_a_paragraph_for_each_point():
    paragraphs = [
        "Summers are hot. We need a pool.",
        "My first reason is safety. The quarry is deep.",
        "Another reason is health. Swimming is exercise.",
        "Critics argue that it is dear. A grant would pay.",
        "To sum up, build it.",
    ]
    assert layout("\n".join(paragraphs).replace(". ", ".\n")) == layout("\n".join(paragraphs))
