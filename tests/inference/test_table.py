import pandas as pd
import pytest

import claimgraph
from support import ESSAY, ROOT


@pytest.fixture(scope="module")
def parser():
    return claimgraph.load(ROOT / "tests" / "frozen" / "parser-v1")


def test_a_frame_comes_back_whole_with_the_summary_on_its_index(parser):
    columns = {"id": ["007", "007", "008", "009"], "words": [1, 2, 3, 4], "answer": [ESSAY, None, 7, f"<p>{ESSAY}</p>"]}
    frame = pd.DataFrame(columns, index=["x", "x", "b", "a"])
    table = parser.table(frame)
    pd.testing.assert_frame_equal(table[list(columns)], frame)
    expected = parser(ESSAY).summary()
    assert list(table) == [*columns, "claimgraph_words", *list(expected)[2:]] and list(frame) == list(columns)
    assert table["components"].iloc[0] == expected["components"]
    assert table["claimgraph_words"].tolist() == [expected["words"], 0, pd.NA, expected["words"]]
    assert table["problem"].notna().tolist() == [False, True, True, False]


def test_an_ambiguous_column_is_an_error_that_text_column_settles(parser):
    frame = pd.DataFrame([[ESSAY, ESSAY[:300]], [ESSAY[:400], ESSAY]], index=[7, 3])
    with pytest.raises(claimgraph.ClaimgraphError, match=r"essays: 0, 1\.\n.*text_column="):
        parser.table(frame)
    table = parser.table(frame, text_column=1)
    assert table["words"].tolist() == [len(text.split()) for text in frame[1]] and table["id"].tolist() == ["7", "3"]


def test_a_frame_with_no_rows_gains_the_columns_and_a_list_is_refused(parser):
    assert list(parser.table(pd.DataFrame({"text": []}))) == ["text", *claimgraph.Graph(text="").summary()]
    with pytest.raises(TypeError, match="DataFrame"):
        parser.table([ESSAY])


@pytest.mark.parametrize("way", ["__call__", "stream"])
@pytest.mark.parametrize("table", [dict, pd.DataFrame])
def test_the_names_of_a_tables_columns_are_not_parsed_as_essays(parser, way, table):
    with pytest.raises(TypeError, match="the column that holds the texts"):
        getattr(parser, way)(table({"essay": ["Ban cars."]}))
