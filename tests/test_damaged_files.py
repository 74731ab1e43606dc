"""Whatever is done to a file, reading it gives a result or an error that names it."""

import json
import random
import re
from contextlib import suppress

import pytest

from claimgraph import ClaimgraphError, Graph
from claimgraph.formats.reading import read_graphs
from claimgraph.inputs.pdf_layout import Line, Page, body_lines, reflow
from claimgraph.jobs.outputs import Output
from claimgraph.model_code.processing_document import Document
from claimgraph.report.formats import FORMATS
from support import essays_in, graph

SCRAPS = [
    *b'{ } [ ] , : " \\ < > ; -1 0 1e999 NaN null true [] {} ""'.split(),
    *b"\xff \xed\xa0\x80 \\ud800 \\u0 \\v \\bin9 &#0; <pre>".split(),
    *[b"", b"\0", b"\x1b[", b"\n", b"\r", b"\t", b" ", b"9" * 5000, b"[" * 2000, b"{" * 2000, b"\nReferences\n"],
]
DOCUMENTS = {
    ".txt": "# Tea\nIt calms all of us who drink it.\nWorks Cited\nBloggs, J. 2020.",
    ".html": '<html><meta charset="utf-8"><body><p>Tea<br>&amp; <b hidden>cake</b></p><pre>a\nb</pre></html>',
    ".rtf": r"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0\fcharset0 A;}}\f0 Caf\'e9 {\v a{\b b}}\u233?{\pict 00}\par}",
}


def damaged(data, times=150):
    draw = random.Random(0)
    for _ in range(times):
        pieces = re.findall(rb'"\w+"|\w+|\W', data)
        for _ in range(draw.randint(1, 3)):
            start = draw.randrange(len(pieces))
            pieces[start : start + draw.choice([0, 1, 1, 1, 3])] = [draw.choice(SCRAPS + pieces[:30])]
        yield b"".join(pieces)


@pytest.mark.parametrize("suffix", DOCUMENTS)
def test_a_damaged_document(tmp_path, suffix):
    path = tmp_path / f"essay{suffix}"
    for data in damaged(DOCUMENTS[suffix].encode()):
        path.write_bytes(data)
        [essay] = essays_in(path)
        assert Document.from_text(essay.text).text == essay.text if essay.is_read else path.name in essay.problem


@pytest.mark.parametrize("format", [name for name, entry in FORMATS.items() if entry.readers])
def test_damaged_annotations(tmp_path, format):
    data = graph("😀\r\n[M Drink tea]. [C+ It calms], as [P+1 it is warm].", "tea")
    original = Graph.from_dict(data | {"elements": [{"type": "Position", "start": 3, "end": 13}]})
    path = tmp_path / f"tea{FORMATS[format].suffix or ''}"
    Output(format, path, is_batch=False).save([original])
    path = path / "tea.ann" if path.is_dir() else path
    content = path.read_bytes()
    with suppress(ValueError):
        content = json.dumps(json.loads(content), separators=",:").encode()  # or most damage would hit indents
    for data in damaged(content):
        path.write_bytes(data)
        for item in read_graphs(path):
            if isinstance(item, ClaimgraphError):
                assert path.name in str(item)
            else:
                assert all(span.text == item.text[span.start : span.end] for span in [*item.components, *item.elements])


def test_lines_that_stand_anywhere_on_a_page_are_kept_or_reported():
    draw = random.Random(0)

    def line():
        text = draw.choice(["1", "*", "1. A", "tea-", "-", "It calms.", "i", "and so"])
        places = (draw.choice([-5, 0, 9, 12, 72, 700, 790]) for _ in range(5))
        return Line(text, *places, marks=("1",) * draw.randrange(2), starts_raised=draw.random() < 0.2)

    for _ in range(500):
        pages = [Page([line() for _ in range(draw.randrange(6))], 0, 792) for _ in range(draw.randrange(4))]
        kept, unread = body_lines(pages)
        assert unread or sum(map(len, kept)) == sum(len(page.lines) for page in pages)
        assert bool(reflow(kept)) == any(kept)
