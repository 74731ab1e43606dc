"""A reference list stays in the text, and nothing is sought in it."""

import textwrap

import pytest

import claimgraph
from claimgraph.model_code.processing_document import Document
from support import ESSAY, ESSAY_FILE, ROOT

ENTRIES = (
    'Bloggs, Jo. "Quiet Streets Make Better Towns." Imagined Review, vol. 2, 2018, pp. 1-9.\n'
    "Doe, J. (2021). Why people should walk to work more often. Nowhere Press. https://example.org/walk\n"
)


def parts(text):
    document = Document.from_text(text)
    return document.title, document.paragraphs


def argument(graph):
    return graph.components, graph.relations, graph.elements


@pytest.mark.parametrize(
    "heading",
    [
        "Works Cited\n",
        "WORK CITED PAGE\n",
        "\n## References\n\n",
        "**Bibliography:**\n",
        "5. Reference list\n",
        "sources: ",
    ],
)
@pytest.mark.parametrize("width", [60, 9999])
def test_the_essay_is_laid_out_as_if_it_had_no_list(heading, width):
    essay, entries = (
        "\n\n".join(textwrap.fill(line, width) for line in t.splitlines() if line) for t in (ESSAY, ENTRIES)
    )
    assert parts(f"{essay}\n\n{heading}{entries}") == parts(essay)


@pytest.mark.parametrize(
    "text",
    [
        f"{ESSAY}Sources\nOur town could get all of its power from the wind.",
        f"{ESSAY}Source: Town Hall, 2020\nThis chart shows that we should act now.",
        f"{ESSAY}References to the past do not help.",
        f"{ESSAY}Employers care about\nreferences\nand little else.",
        f"Jobs are hard to find for young people.\nReferences\n{ESSAY}",
        f"Works Cited\n{ENTRIES}",
    ],
    ids=range(6),
)
def test_prose_is_not_taken_for_a_list(text):
    assert not Document.from_text(text).references


def test_the_parser_seeks_nothing_in_the_list_and_says_so(caplog):
    text = f"{ESSAY}Works Cited\n{ENTRIES}"
    clean, cited = claimgraph.load()([ESSAY, text])
    assert cited.text == text and argument(cited) == argument(clean)
    assert caplog.messages[-1:] == ["Text 2 ends with a reference list, which is left out of the argument."]


@pytest.mark.parametrize("model", ["parser", "tagger", "edu-ap", "segmenter"])
def test_every_model_takes_a_text_with_a_list_and_spans_in_it(model):
    text, parser = (
        f"{ESSAY}References\n{ENTRIES}",
        claimgraph.load(ROOT / "tests" / "frozen" / f"{model}-v1", backend="torch"),
    )
    assert (max((c.end for c in parser(text).components), default=0) > len(ESSAY)) == (model == "segmenter")
    start = text.index("Why people")
    assert [c.text for c in parser(text, spans=[(start, start + 10)]).components] == ["Why people"]


def test_the_command_and_the_report_say_so(cli, tmp_path):
    (tmp_path / "jo.txt").write_bytes(ESSAY_FILE.read_bytes() + f"Bibliography\n{ENTRIES}".encode())
    result = cli("parse", tmp_path / "jo.txt")
    assert "jo ends with a reference list" in result.err and "reference list, left out" in result.out
    assert "list of references at the end" in cli("parse", tmp_path / "jo.txt", "-f", "html").out
