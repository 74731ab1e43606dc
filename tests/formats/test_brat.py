from pathlib import Path

import pytest

from claimgraph import ClaimgraphError, Graph
from claimgraph.formats.brat import parse_brat
from claimgraph.formats.reading import files_of, read_annotations
from support import graph

TEXT = "Tea\n\nIt is calm, since it is warm."
LINES = [
    "R1\tsupports Arg1:T1 Arg2:T7\t",
    "T1\tPremise 23 33\tit is warm",
    "#1\tAnnotatorNotes T1\tsure?",
    "T7\tClaim 5 15\tIt is calm",
    "A1\tStance T7 For",
]
EXPECTED = "Tea\n\n[C+ It is calm], since [P+0 it is warm]."
PATH = Path("tea.ann")


def test_components_come_in_text_order_with_stances_and_links():
    assert parse_brat(TEXT, "\n".join(LINES), PATH) == Graph.from_dict(graph(EXPECTED, "tea"))


def test_offsets_may_count_crlf_as_one_character():
    parsed = parse_brat(TEXT.replace("\n", "\r\n"), "\r\n".join(LINES), PATH)
    assert parsed == Graph.from_dict(graph(EXPECTED.replace("\n", "\r\n"), "tea"))


def test_a_discontinuous_span_reaches_from_first_to_last_and_words_that_it_gains_are_named(caplog):
    assert parse_brat(TEXT, "T1\tClaim 0 3;5 7\tTea It", PATH).components[0].text == "Tea\n\nIt"
    assert not caplog.text
    parsed = parse_brat(TEXT, "T1\tPremise 11 15\tcalm\nT2\tClaim 5 10;29 33\tIt is warm", PATH)
    assert [component.text for component in parsed.components] == ["It is calm, since it is warm", "calm"]
    assert "tea.ann, line 2: T2 is a span in several pieces" in caplog.text and "'calm, since it is'" in caplog.text


def test_colour_codes_and_nuls_change_no_span():
    coloured = "\n".join(f"\x1b[32m{line}\x1b[0m\0" for line in LINES)
    assert parse_brat(TEXT, coloured, PATH) == parse_brat(TEXT, "\n".join(LINES), PATH)
    parsed = parse_brat(f"\x1b[32m{TEXT}\x1b[0m\0", coloured, PATH)
    assert [component.text for component in parsed.components] == ["It is calm", "it is warm"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("T2\tClaim 0 3\tCoffee", "is 'Tea', not 'Coffee'"),
        ("T1\tClaim 0 3\tTea", "defined twice"),
        ("R2\tsupports Arg1:T1 Arg2:T9", "no span T9"),
        ("hello", "no brat annotation"),
    ],
)
def test_a_bad_line_is_named(line, message):
    with pytest.raises(ClaimgraphError, match=f"tea.ann, line 6: .*{message}"):
        parse_brat(TEXT, "\n".join([*LINES, line]), PATH)


def test_annotations_need_their_text(tmp_path):
    (tmp_path / "tea.ann").write_text("")
    with pytest.raises(ClaimgraphError, match=r"tea\.txt"):
        read_annotations(tmp_path)


@pytest.mark.parametrize(("annotations", "text"), [("tea.ANN", "tea.TXT"), ("tea.ann", "tea.Txt")])
def test_suffixes_may_have_any_letter_case(tmp_path, annotations, text):
    (tmp_path / annotations).write_text("\n".join(LINES))
    (tmp_path / text).write_bytes(TEXT.encode())
    assert list(map(Graph.from_dict, read_annotations(tmp_path))) == [Graph.from_dict(graph(EXPECTED, "tea"))]
    assert any(path.exists() and path.samefile(tmp_path / text) for path in files_of([tmp_path]))
