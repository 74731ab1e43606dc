"""What is past a limit is refused in little memory, and takes no other row with it."""

import json
import tracemalloc
import zipfile

import pyarrow as pa
import pytest
from pyarrow import parquet

from claimgraph.inputs.rows import cell_essay
from claimgraph.inputs.submission import MAX_CHARACTERS
from claimgraph.text import MAX_LINE_CHARACTERS
from support import essays_in

TEXT = "We should ban cars."
WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


@pytest.mark.parametrize(
    ("name", "row"),
    [
        ("t.csv", "b,{}"),
        ("t.csv", 'b,"One ""line"", {}\nand, another"'),
        ("t.csv", 'b,"One line\n{}"'),
        ("t.jsonl", '{{"id": "b", "text": "{}"}}'),
    ],
    ids=range(4),
)
def test_a_row_past_the_limit_fails_alone(tmp_path, name, row):
    first, last = (json.dumps({"id": id, "text": TEXT}) if "json" in name else f"{id},{TEXT}" for id in "ac")
    (tmp_path / name).write_text(
        "id,text\n" * ("csv" in name) + f"{first}\n{row.format('a' * MAX_LINE_CHARACTERS)}\n{last}"
    )
    essays = essays_in(tmp_path / name)
    assert [essay.text for essay in essays] == [TEXT, "", TEXT] and essays[2].id == "c"
    assert "limit of 20,000,000 characters for a row" in essays[1].problem


def test_rows_that_share_one_huge_value_are_not_held_at_once(tmp_path):
    shared = pa.DictionaryArray.from_arrays([0] * 20 + [1], ["ab " * 4_000_000, TEXT])
    parquet.write_table(pa.table({"text": shared}), tmp_path / "t.parquet", compression="brotli", store_schema=False)
    tracemalloc.start()
    essays = essays_in(tmp_path / "t.parquet")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 120e6 and essays[-1].text == TEXT
    assert all("longer than the limit of 1,000,000" in essay.problem for essay in essays[:20])


def word_file(path, body):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("_rels/.rels", '<a><b Type="/relationships/officeDocument" Target="/word/main.xml"/></a>')
        archive.writestr("word/main.xml", f'<document xmlns="{WORD}"><body>{body}</body></document>')
    return essays_in(path)[0]


def test_a_word_file_is_read_up_to_its_limits_and_refused_past_them(tmp_path):
    paragraph = f"<p><r><t>{'a' * 99}</t></r></p>"
    assert len(word_file(tmp_path / "a.docx", paragraph * 10_000 + "<p/>").text) == MAX_CHARACTERS
    assert "limit of 1,000,000" in word_file(tmp_path / "a.docx", paragraph * 10_001).problem
    assert "2,000,000 tags" in word_file(tmp_path / "a.docx", "<p/>" * 2_000_000).problem


def test_a_cell_of_too_many_tags_is_refused_before_it_is_parsed():
    assert "400,000 tags" in cell_essay("a", "<b></b>" * 400_001, "the cell").problem
