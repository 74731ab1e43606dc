import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimgraph import ClaimgraphError
from claimgraph.json_files import read_objects
from claimgraph.text import decode

TEXT = "Cafés aren’t “cheap”.\r\nNo.\r"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_text_is_decoded_with_its_line_ends(encoding, caplog):
    assert decode("".encode(encoding), "essay.txt") == "" and not caplog.text
    assert decode(TEXT.encode(encoding), "essay.txt") == TEXT


@pytest.mark.parametrize(
    "data", [b"\x89PNG\r\n\x1a\n\0", b"%PDF-1.7 abc", b"{\\rtf1 a}", "abc".encode("utf-16-le"), b"\xff\xfea"]
)
def test_other_files_are_refused_by_name(data):
    with pytest.raises(ClaimgraphError, match=r"essay\.txt is not plain text"):
        decode(data, "essay.txt")


def test_one_stray_byte_does_not_garble_a_utf_8_file():
    with pytest.raises(ClaimgraphError, match="mixes UTF-8"):
        decode("It’s a café".encode() + b"\xe9", "essay.txt")


@pytest.mark.parametrize("ending", ["It’s".encode() + b"\xe9", "It’s".encode("mac-roman"), "Привет".encode("cp1251")])
def test_a_long_text_in_another_encoding_is_not_garbled(ending):
    with pytest.raises(ClaimgraphError, match="Save it as UTF-8"):
        decode(b"Cities should ban cars. " * 500 + ending, "essay.txt")


def test_a_byte_order_mark_outranks_the_named_encoding():
    assert decode("ř".encode("utf-8-sig"), "a", "cp1250") == decode("ř".encode("cp1250"), "a", "cp1250") == "ř"


@given(st.text(st.characters(codec="utf-8", min_codepoint=1)))
def test_utf_8_is_never_taken_for_another_encoding(text):
    assert decode(f"a{text}".encode(), "essay.txt") == f"a{text}"


@pytest.mark.parametrize(
    "text", ["é\0", "Ban\0 cars." + "\0" * 500, "A line of an essay, padded to its width.\0\n" * 9]
)
def test_a_stray_nul_does_not_make_a_text_binary(text):
    assert decode(text.encode(), "essay.txt") == text


def objects(tmp_path, text):
    (tmp_path / "a.jsonl").write_text(text, encoding="utf-8")
    return [
        str(item) if isinstance(item, Exception) else (n, item) for n, _, item in read_objects(tmp_path / "a.jsonl")
    ]


@pytest.mark.parametrize(
    "text",
    [
        '{"a": "x,]"}\n{"a": [2]}\n',
        '[{"a": "x,]"}, {"a": [2]}]',
        '\n[\n  {"a": "x,]",},\n  {"a": [2,\n]},\n]\n',
        '{\n  "a": "x,]"\n}\n{\n  "a": [2]\n}',
        '{"a": "x,]"},\n{"a": [2],},\n',
        '{"a": "x,]"}\0\0\n\ufeff{\x1b[34;1m"a"\x1b[0m: [2]}\n\0',
    ],
)
def test_json_is_read_in_any_shape_whatever_its_suffix(tmp_path, text):
    assert objects(tmp_path, text) == [(1, {"a": "x,]"}), (2, {"a": [2]})]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("// exported\n{}", "line 1 is not valid JSON at column 1 (Comments are not allowed)"),
        ("```json\n{}", "line 1 is not valid JSON at column 1 (it has a Markdown code fence)"),
        ("[1, {}]", "entry 1 is no JSON object"),
    ],
)
def test_what_is_no_object_is_named_and_the_rest_is_read(tmp_path, text, message):
    error, last = objects(tmp_path, text)
    assert message in error and last == (2, {})
