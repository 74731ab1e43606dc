"""Any table or zip gives essays or a clear reason, and what was written as a table is read back whole."""

import csv
import io
import random
import zipfile

import openpyxl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import parquet

from support import essays_in

LONG = "Cars are loud, and we should ban them from the town. " * 5
PIECES = [
    *'",;\t|\n\r\0 -7é{}[]:',
    '""',
    "\r\n",
    "id",
    "text",
    '"text"',
    "sep=;\n",
    "<p>",
    "&amp;",
    '{"ImportId":',
    LONG,
]
texts = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")

    def read(name, data):
        (folder / name).write_bytes(data)
        essays = essays_in(folder / name)
        assert essays and len({essay.id for essay in essays}) == len(essays)
        assert all(name in essay.problem for essay in essays if essay.state == "failed")
        return essays

    return read


@settings(max_examples=300)
@given(texts, st.sampled_from(["t.csv", "t.tsv", "t.jsonl"]), st.sampled_from(["utf-8", "utf-16", "cp1252"]))
def test_any_text_gives_essays_or_a_reason(read, text, name, encoding):
    assert len(read(name, text.encode(encoding))) <= len(text) + 1


@given(st.lists(st.tuples(texts, texts), min_size=1, max_size=5), st.sampled_from(",;"))
def test_no_row_of_a_well_quoted_table_is_lost(read, rows, separator):
    stream = io.StringIO()
    table = [(f"s{number}", LONG + essay, note[:20]) for number, (essay, note) in enumerate(rows)]
    csv.writer(stream, delimiter=separator).writerows([("id", "essay", "note"), *table])
    essays = read("t.csv", stream.getvalue().encode())
    assert [(essay.id, essay.columns["note"]) for essay in essays] == [(row[0], row[2]) for row in table]
    assert [essay.text for essay in essays] == [row[1].replace("&amp;", "&") for row in table]


def sample(name):
    stream = io.BytesIO()
    if name == "t.parquet":
        parquet.write_table(pa.table({"id": [1, 2], "text": [LONG, None]}), stream)
    elif name == "t.xlsx":
        workbook = openpyxl.Workbook()
        for row in (["id", "text"], [1, LONG]):
            workbook.active.append(row)
        workbook.save(stream)
    else:
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
            for member in ("Zoë/a.txt", "Al/", "b.csv"):
                archive.writestr(zipfile.ZipInfo(member), "text\nBan all cars.", zipfile.ZIP_DEFLATED)
    return stream.getvalue()


@pytest.mark.parametrize(("name", "trials"), [("t.zip", 300), ("t.parquet", 100), ("t.xlsx", 30)])
def test_a_damaged_file_gives_essays_or_a_reason(read, name, trials):
    whole, chance = sample(name), random.Random(0)
    for _ in range(trials):
        data = bytearray(whole)
        for place in chance.sample(range(len(data)), 2):
            data[place] = chance.choice([0, 255, ord("/"), chance.randrange(256)])
        assert read(name, data)
