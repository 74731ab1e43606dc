"""The Word files that go back to students."""

import io
import json
import re
import zipfile
from dataclasses import replace
from random import Random

import docx
import pytest
from hypothesis import given, settings
from lxml import etree

from any_graphs import MARKUP, graphs
from claimgraph import ClaimgraphError, Graph
from claimgraph.formats.records import as_graph
from claimgraph.inputs.documents import read_docx
from claimgraph.inputs.submission import Essay
from claimgraph.model_code.graph import TeacherNote
from claimgraph.model_code.processing_document import Document
from claimgraph.report.handback.comments import PROGRAM, comments_on
from claimgraph.report.handback.files import returned_files
from claimgraph.report.handback.wording import read_wording
from returned_comments import figures
from support import ROOT, graph, school_essay

SCHOOL_ESSAY = ROOT / "examples" / "school-essay.txt"
ALL = (
    "Cars\n[Lead Look outside.] [Position We ban cars.]\n[Claim It is calm.] [Evidence I counted.]\n"
    "[Counterclaim It costs.] [Rebuttal Yet fines pay.]\n[Concluding Statement Act. The end.]"
)
ONE_SIDED = "Cars\nLook outside. [Position We ban cars.]\n[Claim It is calm.] It is clean."
UNANSWERED = "[Position We ban cars.]\n[Counterclaim It costs.] So be it."
W = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
SPACES = f'xmlns:w="{W}" xmlns:r="{RELATIONS}" xmlns:v="urn:schemas-microsoft-com:vml"'
BY = 'w:author="Student A" w:date="2024-01-01T00:00:00Z"'


def run(text, style=""):
    return f'<w:r><w:rPr>{style}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def cell(text):
    return f'<w:tc><w:tcPr><w:tcW w:w="4000" w:type="dxa"/></w:tcPr><w:p>{run(text)}</w:p></w:tc>'


# As Word itself stores one.
EMOJI = """<w:r><mc:AlternateContent xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"
xmlns:w16se="http://schemas.microsoft.com/office/word/2015/wordml/symex"><mc:Choice Requires="w16se">
<w16se:symEx w16se:font="Segoe UI Emoji" w16se:char="1F6B2"/></mc:Choice><mc:Fallback><w:t>🚲</w:t></mc:Fallback>
</mc:AlternateContent></w:r>"""
BODY = f"""<w:p><w:pPr><w:jc w:val="center"/></w:pPr>{run("Cars 🚗", '<w:b/><w:sz w:val="40"/>')}</w:p>
<w:p>{run("Look 👩‍👩‍👧 outside. We ", f'<w:i/><w:rPrChange w:id="7" {BY}><w:rPr/></w:rPrChange>')}
<w:del w:id="1" {BY}><w:r><w:delText xml:space="preserve">never </w:delText></w:r></w:del>
<w:ins w:id="2" {BY}>{run("must ban 🚙 cars. Today")}</w:ins>{run(" secretly", "<w:vanish/>")}{run(".")}
<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:footnoteReference w:id="1"/></w:r></w:p>
<w:p><w:commentRangeStart w:id="0"/>{run("It is calm.")}<w:commentRangeEnd w:id="0"/>
<w:r><w:commentReference w:id="0"/></w:r><w:r><w:tab/><w:t>A well</w:t><w:noBreakHyphen/><w:t>known count</w:t><w:br/>
<w:t xml:space="preserve">says so. </w:t></w:r><w:hyperlink r:id="link">{run("It costs. See this")}</w:hyperlink></w:p>
<w:tbl><w:tblGrid><w:gridCol w:w="4000"/><w:gridCol w:w="4000"/></w:tblGrid>
<w:tr>{cell("Look here. Yet fines pay.")}{cell("They do.")}</w:tr></w:tbl>
<w:p>{run("The end.")}</w:p><w:p>{run("Ride a ")}{EMOJI}{run(" now.")}</w:p>"""
BOX = f"""<w:p>{run("Before. ")}<w:r><w:pict><v:shape style="width:200pt;height:40pt"><v:textbox><w:txbxContent>
<w:p>{run("We ban cars.")}</w:p></w:txbxContent></v:textbox></v:shape></w:pict></w:r>{run("After.")}</w:p>"""


def word_file(body=BODY, links=""):
    kind = "application/vnd.openxmlformats-officedocument.wordprocessingml"
    package = "http://schemas.openxmlformats.org/package/2006"
    links += (
        f'<Relationship Id="link" Type="{RELATIONS}/hyperlink" Target="https://example.org/" TargetMode="External"/>'
    )
    inner = {
        "document": f"<w:body>{body}</w:body>",
        "footnotes": f'<w:footnote w:id="1"><w:p>{run("A footnote.")}</w:p></w:footnote>',
        "comments": f'<w:comment w:id="0" {BY}><w:p>{run("An earlier comment.")}</w:p></w:comment>',
    }
    parts = {f"word/{name}.xml": f"<w:{name} {SPACES}>{xml}</w:{name}>" for name, xml in inner.items()}
    types = "".join(
        f'<Override PartName="/word/{name}.xml" ContentType="{kind}.{name}{".main" * (name == "document")}+xml"/>'
        for name in inner
    )
    links += "".join(f'<Relationship Id="{n}" Type="{RELATIONS}/{n}" Target="{n}.xml"/>' for n in list(inner)[1:])
    main = f'<Relationship Id="main" Type="{RELATIONS}/officeDocument" Target="word/document.xml"/>'
    parts |= {
        "[Content_Types].xml": f'<Types xmlns="{package}/content-types"><Default Extension="rels" '
        f'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>{types}</Types>',
        "_rels/.rels": f'<Relationships xmlns="{package}/relationships">{main}</Relationships>',
        "word/_rels/document.xml.rels": f'<Relationships xmlns="{package}/relationships">{links}</Relationships>',
    }
    return zipped(parts)


def zipped(parts):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return data.getvalue()


def parts_of(data):
    archive = zipfile.ZipFile(io.BytesIO(data))
    return {name: archive.read(name) for name in archive.namelist()}


def noted(data, *passages):
    """The essay in a Word file, with a note on each passage that quotes it."""
    text = read_docx(data, "essay").text
    notes = tuple(TeacherNote(start=text.index(own), end=text.index(own) + len(own), note=own) for own in passages)
    return Essay(id="essay", text=text, original=data, teacher_notes=notes)


def returned(essay):
    [(_, data), *warnings] = returned_files([essay])
    assert all("no comment" in warning for warning in warnings)
    return data


def margin(data):
    """Each comment's author, first line and words, as python-docx finds them."""
    word, covered, active = docx.Document(io.BytesIO(data)), {}, set()
    for node in word.element.iter():
        tag, number = etree.QName(node).localname, node.get(f"{{{W}}}id")
        active ^= {number} if tag in ("commentRangeStart", "commentRangeEnd") else set()
        if tag in ("t", "noBreakHyphen") and not node.xpath("../*/*[local-name() = 'vanish']"):
            covered |= {own: covered.get(own, "") + ("-" if tag != "t" else node.text or "") for own in active}
    assert not active and sorted(word.element.xpath("//w:commentReference/@w:id")) == sorted(covered)
    return [(own.author, own.paragraphs[0].text, squeezed(covered[str(own.comment_id)])) for own in word.comments]


def squeezed(text):
    return "".join(text.split())


def predicted(markup, verdicts):
    data = school_essay(markup)
    data["elements"] = [item | {"score": 0.9} for item in data["elements"]]
    return Graph.from_dict(
        data | {"verdicts": dict(zip(["thesis", "counter_argument", "answer"], verdicts.split(), strict=False))}
    )


def said(parsed):
    comments = comments_on(parsed, Document.from_text(parsed.text), read_wording())
    assert all("program" in own.signature and "not a grade" in own.signature for own in comments)
    return [(own.kind, parsed.text[own.start : own.end]) for own in comments]


THESIS, COUNTER = ("thesis", "We ban cars."), ("counter-argument", "It costs.")


@pytest.mark.parametrize(
    ("markup", "verdicts", "expected"),
    [
        (ALL, "yes yes yes", [THESIS, COUNTER, ("answer", "Yet fines pay.")]),
        (ALL, "unsure yes unsure", [COUNTER]),
        (ALL, "", []),
        (ONE_SIDED, "yes no no", [THESIS, ("no counter-argument", "It is clean.")]),
        (ONE_SIDED, "yes unsure no", [THESIS]),
        (UNANSWERED, "yes yes no", [THESIS, COUNTER, ("no answer", "It costs.")]),
        (UNANSWERED, "yes unsure no", [THESIS]),
        ("Cars\nLook outside. [Claim It is calm.]", "no unsure unsure", [("no thesis", "Look outside.")]),
    ],
)
def test_a_models_comments_rest_on_sure_verdicts_only(markup, verdicts, expected):
    assert said(predicted(markup, verdicts)) == expected


def test_an_unmarked_text_gets_one_question_or_none():
    assert said(Graph(text="We drove. It rained.", verdicts={"argument": "no"})) == [("no argument", "We drove.")]
    assert said(Graph(text="Hola a todos.", verdicts={"english": "no"})) == said(Graph(text=" ")) == []


def test_every_part_that_a_person_marked_is_named():
    kinds = ["lead", "thesis", "claim", "evidence", "counter-argument", "answer", "conclusion"]
    assert [kind for kind, _ in said(Graph.from_dict(school_essay(ALL)))] == kinds
    parsed = predicted(ALL, "unsure unsure unsure")
    one = tuple(replace(own, score=None) if own.type == "Evidence" else own for own in parsed.elements)
    assert said(replace(parsed, elements=one, corrected=True)) == [("evidence", "I counted.")]
    markup = "We [M ban cars].\n[C+ It is calm].\n[C- It costs], as [P+2 signs are dear]. Yet [P-3 fines pay]."
    assert said(Graph.from_dict(graph(markup))) == [
        ("thesis", "ban cars"),
        ("claim", "It is calm"),
        ("counter-argument", "It costs"),
        ("evidence", "signs are dear"),
        ("answer", "fines pay"),
    ]


def test_the_benchmark_counts_a_comment_on_other_words_and_a_needless_question_as_wrong():
    gold = Graph.from_dict(school_essay("[Position We ban cars.] [Counterclaim It costs.]"))
    guesses = [
        predicted("[Position We ban cars.] It costs.", "yes no no"),
        predicted("We ban cars. [Position It costs.]", "yes"),
    ]
    results = figures(guesses, [gold, gold])
    assert results['The comment "thesis" is right'].startswith("50.0")
    assert results['The comment "no counter-argument" is right'].startswith("0.0")


@settings(max_examples=10)
@given(graphs())
def test_any_graph_comes_back_with_every_word_and_each_comment_on_its_words(parsed):
    data, comments = returned(parsed), comments_on(parsed, Document.from_text(parsed.text), read_wording())
    assert read_docx(data, "essay").text.split() == parsed.text.split()
    assert margin(data) == [(PROGRAM, own.words, squeezed(parsed.text[own.start : own.end])) for own in comments]


def test_what_xml_cannot_hold_shifts_no_comment_and_markup_stays_text():
    text = "A\0 \ud83d\x1b title\x0c\r\n\r\nWe\x1f ban\vcars.\r\nNow."
    note = TeacherNote(start=text.index("ban"), end=text.index("Now") - 2, note=f"{MARKUP}\x01")
    data = returned(Graph(text=text, teacher_notes=(note,)))
    assert margin(data) == [("Your teacher", f"{MARKUP}\ufffd", "bancars.")]


def formats(data):
    """Each character with its run's format and what holds that run."""
    body = etree.fromstring(parts_of(data)["word/document.xml"])
    return [
        (character, [own.tag for own in [*node.iterancestors(), *node.getparent().iterfind("{*}rPr//")]])
        for node in body.iter("{*}t", "{*}delText")
        for character in node.text or ""
    ]


def test_comments_on_any_words_of_a_students_own_file_change_nothing_else():
    original, random = word_file(), Random(0)
    essay = noted(original)
    places = [at for at, character in enumerate(essay.text[: essay.text.index("Look here")]) if character.strip()]
    for _ in range(12):
        spans = sorted(sorted(random.choices(places, k=2)) for _ in range(8))
        notes = tuple(TeacherNote(start=start, end=last + 1, note="n") for start, last in spans)
        data = returned(replace(essay, teacher_notes=notes))
        assert [own[2] for own in margin(data)] == ["Itiscalm.", *(squeezed(essay.text[a : b + 1]) for a, b in spans)]
        assert read_docx(data, "essay").text == essay.text and formats(data) == formats(original)
        changes = re.findall(rb'rPrChange w:id="(\d+)"', parts_of(data)["word/document.xml"])
        assert len(set(changes)) == len(changes)
    assert parts_of(data)["word/footnotes.xml"] == parts_of(original)["word/footnotes.xml"]


PASSAGES = [
    "We must ban 🚙 cars.",
    "It is calm.",
    "well-known",
    "It costs.",
    "Yet fines pay.",
    "They do.\nThe end.",
    "a 🚲",
]


def test_libreoffice_finds_each_comment_on_its_words(libreoffice, tmp_path):
    own = noted(word_file(), *PASSAGES)
    files = {"before": own.original, "own": returned(own), "clean": returned(replace(own, original=None))}
    for name, data in files.items():
        (tmp_path / f"{name}.docx").write_bytes(data)
    texts, margins = [], []
    for path in libreoffice([tmp_path / f"{name}.docx" for name in files], "fodt"):
        body = etree.parse(path).find(".//{*}body")
        etree.strip_elements(body, "{*}tracked-changes", with_tail=False)
        notes = {}
        for node in list(body.iter("{*}annotation", "{*}annotation-end")):
            name = next(value for key, value in node.items() if key.endswith("}name"))
            notes.setdefault(name, "".join(text for own in node.iterfind("{*}p") for text in own.itertext()))
            node[:], node.text = [], f"<{name}>"
        text = squeezed("".join(body.itertext())).replace("\u2011", "-").replace("never", "")  # a deletion
        texts.append(re.sub("<.*?>", "", text))
        margins.append(
            {squeezed(note): re.sub("<.*?>", "", text.split(f"<{name}>")[1]) for name, note in notes.items()}
        )
    expected = {squeezed(passage): squeezed(passage) for passage in PASSAGES}
    assert margins[1:] == [expected | {"Anearliercomment.": "Itiscalm.", "Theydo.Theend.": "Theydo."}, expected]
    assert texts[0] == texts[1] and "Afootnote." in texts[1] and texts[2] == squeezed(own.text)


def test_a_comment_on_a_text_box_goes_beside_it_and_quotes_its_words():
    data = returned(noted(word_file(BOX), "ban cars"))
    assert b"comment" not in re.search(rb"txbxContent>.*txbxContent", parts_of(data)["word/document.xml"], re.DOTALL)[0]
    assert [own.text for own in docx.Document(io.BytesIO(data)).comments][-1] == "On “ban cars”: ban cars"


def test_a_strict_file_and_one_with_a_dangling_link_keep_their_formatting_and_a_damaged_one_its_text():
    usual = parts_of(word_file(links=f'<Relationship Id="gone" Type="{RELATIONS}/image" Target="../NULL"/>'))
    pattern = rb"http://schemas.openxmlformats.org/(wordprocessingml|officeDocument)/2006/"
    strict = {name: re.sub(pattern, rb"http://purl.oclc.org/ooxml/\1/", xml) for name, xml in usual.items()}
    for parts in (usual, strict):
        data = returned(noted(zipped(parts), "It costs."))
        assert formats(data) == formats(word_file()) and margin(data)[-1][2] == "Itcosts."
    warning, (_, data) = returned_files([noted(zipped(usual | {"word/comments.xml": "<"}), "It costs.")])
    assert warning.startswith("essay.docx has the text without its formatting") and margin(data)[0][2] == "Itcosts."


def test_a_second_draft_on_the_returned_file_loses_only_the_programs_old_comments():
    first = noted(word_file(), "It costs.")
    asked = returned(replace(first, verdicts={"argument": "no"}))
    assert [own[0] for own in margin(asked)].count(PROGRAM) == 1
    assert [own[0] for own in margin(returned(noted(asked)))] == ["Student A", "Your teacher"]


def test_names_are_safe_and_distinct_and_those_with_no_file_or_no_comment_are_named():
    names = ["../../Student A", "CON", "Student, B", "student b", "Jose\u0301", "x" * 300, "x" * 301]
    essays = [Essay(id=f"row-{n}", text="Hello.", columns={"Name": name}) for n, name in enumerate(names)]
    *files, unread, silent = returned_files([*essays, Essay.unread("Student C", "It is damaged.")])
    assert [name.removesuffix(".docx") for name, _ in files] == [
        *("_._.._Student A", "_CON", "Student B (row-2)", "student b (row-3)", "José"),
        *(f"{'x' * 30} (row-{n})" for n in (5, 6)),
    ]
    assert unread.endswith("no file for: Student C.") and "no comment for: _._.._Student A, _CON" in silent


def test_words_own_emoji_are_part_of_the_essay():
    assert read_docx(word_file(), "essay").text.endswith("Ride a 🚲 now.")


def test_a_name_keeps_its_vowel_signs():
    essays = [replace(Graph.from_dict(school_essay(ALL)), id=name) for name in ("राहुल", "रोहिल")]
    assert [own[0] for own in returned_files(essays) if isinstance(own, tuple)] == ["राहुल.docx", "रोहिल.docx"]


def test_a_namesakes_file_has_one_suffix():
    essays = [Essay(id=f"{number}/essay.docx", text="Hello.", student="Student A") for number in (1, 2)]
    *files, _ = returned_files(essays)
    assert [name for name, _ in files] == ["Student A (1_essay).docx", "Student A (2_essay).docx"]


def test_a_class_goes_back_in_the_teachers_words_and_no_file_holds_anything_of_another_or_of_the_roster(cli, tmp_path):
    text, out, wording = SCHOOL_ESSAY.read_text(), tmp_path / "returned", tmp_path / "wording.txt"
    rows = [{"Name": f"Student {own}", "Mark": f"mark-{own}", "text": f"{text} Word{own}."} for own in "AB"]
    (tmp_path / "class.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    (tmp_path / "Student C.docx").write_bytes(
        word_file("".join(f"<w:p>{run(own, '<w:i/>')}</w:p>" for own in text.split("\n")))
    )
    assert cli("wording", "-o", wording).code == 0
    wording.write_text(wording.read_text().replace("Your thesis:", "Voilà: 100% = #1"), encoding="utf-16")
    arguments = [tmp_path / "class.jsonl", tmp_path / "Student C.docx", "--keep-column", "Mark", "--wording", wording]
    assert cli("parse", *arguments, "--format", "docx", "-o", out, "-o", tmp_path / "graphs.jsonl").code == 0
    assert sorted(path.name for path in out.iterdir()) == [f"Student {own}.docx" for own in "ABC"]
    data = (out / "Student A.docx").read_bytes()
    assert margin(data)[0][1:] == (
        "Voilà: 100% = #1 here you say where you stand.",
        "Ithinkourschoolshouldstartanhourlater.",
    )
    assert not re.search(rb"Student B|WordB|mark-|python-docx", b"".join(parts_of(data).values()))
    assert not re.search(r"\d", "".join(own.text for own in list(docx.Document(io.BytesIO(data)).comments)[1:]))
    assert all(own.italic for own in docx.Document(out / "Student C.docx").paragraphs[0].runs if own.text)

    (out / "Student A.docx").write_bytes(changed := word_file())
    assert "has changed since" in cli("convert", tmp_path / "graphs.jsonl", "--format", "docx", "-o", out).err
    assert (out / "Student A.docx").read_bytes() == changed
    assert "Give -o a folder" in cli("convert", tmp_path / "graphs.jsonl", "-o", tmp_path / "class.docx").err
    assert "Add --format docx" in cli("convert", tmp_path / "graphs.jsonl", "--wording", wording).err
    (tmp_path / "one.json").write_text(json.dumps(school_essay(ALL)))
    assert cli("convert", tmp_path / "one.json", "-o", tmp_path / "one.docx").code == 0
    assert len(margin((tmp_path / "one.docx").read_bytes())) == 7


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("theses = Yours", 'there is no comment "theses". Begin a line with: thesis, '),
        ("# Mine\nthesis: Yours", "line 2 is no comment"),
        ("[comments]", "line 1 is no comment"),
        ("thesis = A\nThesis = B", 'has two lines for "thesis"'),
        ("from the program =", "so that students know who is speaking"),
        (r"{\rtf1 thesis = A}", "is not plain text but RTF"),
    ],
)
def test_a_mistake_in_the_wording_is_named(tmp_path, content, message):
    (tmp_path / "wording.txt").write_text(content)
    with pytest.raises(ClaimgraphError, match=message):
        read_wording(tmp_path / "wording.txt")


def test_a_comment_with_no_words_is_left_out_and_spacing_does_not_matter(tmp_path):
    (tmp_path / "wording.txt").write_text("thesis =\r\n  No\xa0Answer = Well?  Try.", encoding="utf-8")
    parsed = predicted(UNANSWERED, "yes yes no")
    comments = comments_on(parsed, Document.from_text(parsed.text), read_wording(tmp_path / "wording.txt"))
    assert [own.words for own in comments] == [read_wording()["counter-argument"], "Well? Try."]


@pytest.mark.parametrize(
    "notes", ["a", [{"start": 0, "end": 99, "note": "a"}], [{"start": 2, "end": 3, "note": "a"}], [{}]]
)
def test_a_stored_note_must_lie_on_words(notes):
    with pytest.raises(ClaimgraphError, match="has the teacher's note"):
        as_graph({"text": "We ban.", "components": [], "relations": [], "teacher_notes": notes}, "essay")
