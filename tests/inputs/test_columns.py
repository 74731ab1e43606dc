"""Which rows are the header, and which column holds the essays."""

import csv
import json

import pytest

from claimgraph.inputs.essays import table_columns
from claimgraph.inputs.options import ReadOptions
from claimgraph.inputs.sources import find_sources
from support import essays_in, sample_graphs

A, B, C, D = ESSAYS = [essay["text"].strip() for essay in sample_graphs()[:4]]
PROMPT = (
    "Should the town close its high street to cars? Give two reasons for your view, and answer one objection to it."
)
QUESTION = f"{PROMPT}\n" + "Use examples from your own life or from your reading. " * 3
COMMENTS = [
    f"{name}, this is well put, but it is in need of an example or two, and of an end that has more to say."
    for name in "ABCD"
]
SHORT = [f"We should ban the {thing}, because they are too loud." for thing in ("cars", "vans", "jets", "boats")]


@pytest.fixture
def saved(tmp_path):
    def save(rows, name="t.csv"):
        with (tmp_path / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
        return tmp_path / name

    return save


def read(path, **options):
    essays = essays_in(path, **options)
    return [(essay.id, essay.text if essay.is_read else essay.problem) for essay in essays]


@pytest.mark.parametrize(
    ("columns", "candidates"),
    [
        ({"Text": [PROMPT] * 4, "Response": ESSAYS}, ["Response"]),
        ({"Text": ["Are cars bad?"] * 4, "Response": SHORT}, ["Response"]),
        ({"Text": [PROMPT, PROMPT, QUESTION, QUESTION], "Response": ESSAYS}, ["Response"]),
        ({"Text": [PROMPT, "", "", ""], "Response": ESSAYS}, ["Response"]),
        ({"Text": [PROMPT] * 4, "Response": [A, "-", "", ""]}, ["Response"]),
        ({"Text": [A] * 4, "Response": [B, C, B, C]}, ["Response"]),
        ({"source": [A + B + C, A + B + D] * 2, "essay": ESSAYS}, ["essay"]),
        ({"essay": [A, A, B, B], "comment": COMMENTS}, ["essay"]),
        ({"comment": COMMENTS, "Full Text": ESSAYS}, ["Full Text"]),
        ({"name": ["Jo", "Al"], "Response": [A, A]}, ["Response"]),
        ({"Text": [PROMPT], "Response": [A]}, ["Text", "Response"]),
        ({"Text": COMMENTS, "Response": ESSAYS}, ["Text", "Response"]),
        ({"Text": [PROMPT] * 4, "Response": SHORT}, ["Text", "Response"]),
        ({"draft": ESSAYS, "final": ESSAYS[::-1], "task": [PROMPT] * 4}, ["draft", "final"]),
        ({"name": ["Jo", "Al"], "mark": ["3", "4"]}, []),
    ],
)
def test_the_essay_column_is_chosen_by_what_it_holds(saved, columns, candidates):
    path = saved([list(columns), *zip(*columns.values(), strict=True)])
    assert table_columns(find_sources([path]), ReadOptions()) == [(list(columns), candidates)]
    texts = [text for _, text in read(path)]
    if len(candidates) == 1:
        assert texts == columns[candidates[0]]
    else:
        assert len(texts) == 1 and f": {', '.join(candidates or columns)}.\n" in texts[0]


def test_the_column_that_was_read_is_named_and_one_that_never_varies_is_doubted(saved, caplog):
    with caplog.at_level("INFO"):
        read(saved([["Text", "Response"], [PROMPT, ""], [PROMPT, ""]]))
    assert 'reading the column "Text"' in caplog.text and "Check that it is no prompt" in caplog.text


@pytest.mark.parametrize("above", [[], [["Year 9, spring term"], []]])
@pytest.mark.parametrize(
    ("header", "cells"),
    [(["Student name"], ["Jo"]), (["Horodateur", "Note"], ["1 mai", "12"]), (["Matrikel"], ["17"])],
)
def test_a_whole_question_may_head_the_essays(saved, above, header, cells):
    path = saved([*above, [*header, QUESTION], [*cells, A], [*cells, B]])
    assert [text for _, text in read(path)] == [A, B]
    assert read(path, text_column="Should the town close…") == read(path)


@pytest.mark.parametrize("column", [["late", "7", "8"], ["Student"] * 3])
def test_a_word_beside_the_first_essay_makes_no_header_of_it(saved, column):
    assert [text for _, text in read(saved(zip(column, [A, B, C], strict=True)))] == [A, B, C]


@pytest.mark.parametrize(
    "further",
    [
        [["Recorded Date", "Response ID", QUESTION], [json.dumps({"ImportId": name}) for name in "abc"]],
        [["Datum", "Antwort-ID", "Warum?"], [json.dumps({"ImportId": name}) for name in "abc"]],
        [["Recorded Date", "Response ID", QUESTION]],
        [["", "", "Open-Ended Response"]],
    ],
)
def test_a_surveys_further_header_rows_are_no_essays(saved, further):
    rows = [["RecordedDate", "ResponseId", "Q7"], *further, ["2 May", "R_a1", A], ["3 May", "R_b2", B]]
    assert read(saved(rows)) == [("R_a1", A), ("R_b2", B)]


def test_a_first_row_that_repeats_a_heading_is_still_an_essay(saved):
    rows = [["id", "Late", "answer"], ["1", "late", A], ["2", "", B]]
    assert read(saved(rows)) == [("1", A), ("2", B)]


@pytest.mark.parametrize("name", ["t.csv", "t.jsonl", "t.json"])
def test_markup_in_a_cell_or_a_field_becomes_paragraphs(saved, name):
    cells = ["<p>Fish &amp; chips are <b>dear</b>.</p><p>Tax them<br>less.</p>", "If a < b, use a <p> tag.", "<p></p>"]
    path = saved([["text"], *zip(cells)], name)
    if name != "t.csv":
        path.write_text(json.dumps([{"text": cell} for cell in cells]))
    assert [text for _, text in read(path)] == ["Fish & chips are dear.\n\nTax them\nless.", cells[1], ""]


@pytest.mark.parametrize("last", ['They say "no."', 'A 12" pizza is enough.', "It never closes."])
def test_quotes_in_unquoted_tsv_do_not_join_its_rows(tmp_path, last):
    texts = ['"Less is more, as they say.', "Ban all the cars.", last.replace(' "', " "), "Plant more trees."]
    (tmp_path / "t.tsv").write_text("id\ttext\n" + "".join(f"{n}\t{text}\n" for n, text in enumerate(texts)))
    assert read(tmp_path / "t.tsv") == [(str(n), text) for n, text in enumerate(texts)]


def test_a_quoted_essay_with_indents_stays_one_cell_of_tsv(tmp_path):
    text = "Cars\n\tBan all the cars.\n\tThey are loud."
    (tmp_path / "t.tsv").write_text(f'id\ttext\na\t"{text}"\n')
    assert read(tmp_path / "t.tsv") == [("a", text)]


def test_an_object_with_a_key_for_each_essay_gets_a_short_message(tmp_path):
    (tmp_path / "t.json").write_text(json.dumps({f"s{number}": SHORT[0] for number in range(5000)}))
    [(_, problem)] = read(tmp_path / "t.json")
    assert "s199 and 4,800 more." in problem
