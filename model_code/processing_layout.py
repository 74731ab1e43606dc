"""Find a text's title, paragraphs and reference list, as ranges of its words."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate, pairwise
from statistics import median
from typing import NamedTuple

import regex

from .processing_lines import (
    MAX_LABEL_WORDS,
    is_address,
    is_byline_or_date,
    is_greeting,
    is_heading,
    is_in_title_case,
    is_label,
    is_mail_header,
    is_markdown_heading,
    lacks_only_its_stop,
    opens_a_point,
    spelt,
)
from .processing_words import Word, split_sentences, split_words

_LINE_BREAK = regex.compile(r"\r\n|[\n\r\v\f\x85\u2028\u2029]")
_LINE_ENDINGS = {".", "!", "?", "…", ":", '"', "'", ")"}
_MAX_TITLE_WORDS = 24
_MAX_TITLE_WORDS_WITH_FULL_STOP = 16  # such a line is more often a short paragraph
_FIRST_PERSON = {"i", "my"}
_MAX_LINES_ABOVE_TITLE = 12
# A text is hard-wrapped if this share of its lines stop in the middle of a sentence, and none is wider than this.
_WRAPPED_SHARE = 0.25
_MAX_WRAPPED_WIDTH = 200
_SHORT_LINE = 0.75  # of a full line
# A text has one sentence per line if it has this many lines, this share of them are one sentence, and most are short.
_MIN_SENTENCE_LINES = 8
_ONE_SENTENCE_SHARE = 0.9
_MAX_USUAL_SENTENCE_WORDS = 40
# A reference list's heading, matched against its `spelt` words. Those named `unsure` may also head a part of an essay.
_LIST_HEADING = regex.compile(
    r"(?:\w{1,4} [.)] |\d+ )?(?:list of |selected |annotated |mla |apa )?"
    r"(?:works? (?:cited|consulted)|(?:sources?|literature|references?) (?:cited|consulted|used)"
    r"|cited (?:works|sources)|references|reference list|(?:bib|web)liography"
    r"|(?<unsure>(?:re)?sources?|reference|citations?|(?:end|foot)?notes|further reading))"
    r"(?: page| list| (?:and|&|/) (?:references|bibliography|sources|notes|further reading))?(?: [-.]| :.*)?"
)
_MIN_PROSE_WORDS = 5
_PROSE_SHARE = 0.6  # of a line's words and marks, the plain words: a citation is mostly names, numbers and marks


class _Line(NamedTuple):
    words: range
    width: int
    after_blank: bool  # more line breaks come before it than before the closest lines
    indented: bool


def find_layout(text: str, words: Sequence[Word]) -> tuple[range, list[range], range]:
    """The title, the paragraphs, and the reference list with its heading, which runs to the end of the text."""
    lines = _lines(text, words)
    references = range(_end_of_essay(lines, words), len(words))
    if references:
        words = words[: references.start]
        lines = _lines(text, words)
    return *_title_and_paragraphs(text, words, lines), references


def paragraph_starts(text: str) -> list[int]:
    """The offset at which each paragraph begins."""
    words = split_words(text)
    return [words[paragraph.start].start for paragraph in find_layout(text, words)[1]]


def find_prose(text: str, words: Sequence[Word], paragraphs: Sequence[range]) -> list[range]:
    """The paragraphs, without headings, greetings, signatures and addresses. A text of such lines alone keeps them."""
    headings = _headings(text, words, paragraphs)
    return [paragraph for paragraph in paragraphs if paragraph not in headings] or list(paragraphs)


def _title_and_paragraphs(text: str, words: Sequence[Word], lines: list[_Line]) -> tuple[range, list[range]]:
    """Each line is a paragraph unless the text is hard-wrapped or has one sentence per line.

    A short first line is the title, unless it is a sentence that nothing sets off from the paragraphs.
    Labels above the title, such as a name and a date, belong to neither.
    """
    headings = _headings(text, words, [line.words for line in lines])
    alone = {bound for line in headings for bound in (line.start, line.stop)} - {len(words)}
    starts = _unwrapped(lines, words) if _is_wrapped(lines, words) else [line.words.start for line in lines]
    blocks = _ranges(sorted({*starts, *alone}), len(words))
    title = _title(blocks, words)
    if title and _is_first_sentence(title, lines, text, words):
        title = range(title.start, title.start)
    paragraphs = [block for block in blocks if block.start >= title.stop]
    if _are_sentences(paragraphs, words):
        marked = {*alone, *(line.words.start for line in lines if line.after_blank or line.indented)}
        if not any(start > paragraphs[0].start for start in marked - alone):
            marked |= {own.start for own in paragraphs if opens_a_point(words[own.start : own.stop])}
        paragraphs = _ranges([title.stop, *sorted(start for start in marked if start > title.stop)], len(words))
    return title, paragraphs


def _headings(text: str, words: Sequence[Word], lines: Sequence[range]) -> set[range]:
    """The lines that are no part of a sentence. What a stray line break has cut from one is not among them."""
    found: set[range] = set()
    for before, line, following in zip([None, *lines], lines, [*lines[1:], None], strict=False):
        own = words[line.start : line.stop]
        continues = before and before not in found and words[before[-1]].form not in _LINE_ENDINGS
        goes_on = following and (
            words[following.start].form[0].islower() or (own[-1].form == "," and len(following) > MAX_LABEL_WORDS)
        )
        is_plain = is_markdown_heading(text, own[0]) or is_greeting(own) or is_mail_header(own)
        if is_plain or (not continues and not goes_on and is_heading(own)):
            found.add(line)
    return found


def _ranges(starts: list[int], stop: int) -> list[range]:
    return [range(*pair) for pair in pairwise([*starts, stop])]


def _lines(text: str, words: Sequence[Word]) -> list[_Line]:
    breaks = {bisect_left(words, match.start(), key=lambda word: word.start) for match in _LINE_BREAK.finditer(text)}
    spans = _ranges(sorted({0, *breaks} - {len(words)}), len(words))
    gaps = [_LINE_BREAK.split(text[words[s.start - 1].end if s.start else 0 : words[s.start].start]) for s in spans]
    indents = [sum(map(str.isspace, gap[-1].expandtabs())) for gap in gaps]
    closest, margin = min(map(len, gaps[1:]), default=0), min(indents[1:], default=0)
    return [
        _Line(span, sum(len(words[i].form) + words[i].spaced for i in span), len(gap) > closest, indent > margin + 1)
        for span, gap, indent in zip(spans, gaps, indents, strict=True)
    ]


def _end_of_essay(lines: list[_Line], words: Sequence[Word]) -> int:
    """The first word of a reference list's heading, or else the number of words.

    More prose must stand above the heading than below it, and below an unsure heading none at all.
    """
    headings = [
        (number, match)
        for number, line in enumerate(lines)
        if (first := line.words.start)
        and (not words[first].form.islower() or words[first - 1].form in _LINE_ENDINGS)  # no wrapped sentence
        and (match := _LIST_HEADING.fullmatch(spelt(words[first : line.words[:MAX_LABEL_WORDS].stop])))
    ]
    if headings:
        prose = [0, *accumulate(_prose_words(words[line.words.start : line.words.stop]) for line in lines)]
        for number, match in headings:
            above, below = prose[number], prose[-1] - prose[number]
            if above > below and not (below and match["unsure"]):
                return lines[number].words.start
    return len(words)


def _prose_words(line: Sequence[Word]) -> int:
    plain = sum(word.spaced and word.form.isalpha() and not word.form.istitle() for word in line)
    return plain if plain >= max(_MIN_PROSE_WORDS, _PROSE_SHARE * len(line)) else 0


def _is_wrapped(lines: list[_Line], words: Sequence[Word]) -> bool:
    mid_sentence = sum(
        not line.after_blank
        and words[line.words.start - 1].form not in _LINE_ENDINGS
        and words[line.words.start].form[0].islower()
        for line in lines[1:]
    )
    return mid_sentence >= max(1, _WRAPPED_SHARE * len(lines)) and all(
        line.width <= _MAX_WRAPPED_WIDTH for line in lines
    )


def _unwrapped(lines: list[_Line], words: Sequence[Word]) -> list[int]:
    """The words that start a paragraph: after a blank line or an indent, or without those, after a short line.

    At the top, each short line stands alone, as a name, a date and a title do.
    """
    short = _SHORT_LINE * sorted(line.width for line in lines)[len(lines) * 3 // 4]
    marked = [line.after_blank or line.indented for line in lines]
    first_full = next(number for number, line in enumerate(lines) if line.width >= short)
    has_marks = any(marked[first_full + 3 :])  # earlier ones may only set off a title
    starts = [0]
    for number, (before, line) in enumerate(pairwise(lines), 1):
        ends_sentence = words[before.words[-1]].form in _LINE_ENDINGS
        is_at_top = number < first_full or (number == first_full and not words[line.words.start].form[0].islower())
        if marked[number] or is_at_top or (before.width < short and ends_sentence and not has_marks):
            starts.append(line.words.start)
    return starts


def _title(blocks: list[range], words: Sequence[Word]) -> range:
    """The title's words, which end where the paragraphs begin. It is empty if the top lines are all labels.

    What stands above an address, or between one and a greeting, is a name.
    """
    title, is_letter = range(0), False
    for block in blocks[:-1][: 1 + _MAX_LINES_ABOVE_TITLE]:
        line = words[block.start : block.stop]
        if is_address(line) or (is_mail_header(line) and not (is_label(line) and is_byline_or_date(line))):
            title, is_letter = range(block.stop, block.stop), True
        elif is_greeting(line) or spelt(line[:3]) in ("introduction", "introduction :"):
            return range(block.start, block.start) if is_letter else title
        elif not is_label(line) or lacks_only_its_stop(line):
            is_prose = line[-1].form == "." or lacks_only_its_stop(line)
            return block if _is_title(line) and not (title.stop and is_prose) else title
        elif not is_byline_or_date(line):
            title = block
        elif not title:
            title = range(block.stop, block.stop)
    return title


def _is_title(line: Sequence[Word]) -> bool:
    if line[-1].form not in {".", "!"}:
        return len(line) <= _MAX_TITLE_WORDS
    one_sentence = len(split_sentences(line, range(len(line)))) == 1
    return len(line) <= _MAX_TITLE_WORDS_WITH_FULL_STOP and one_sentence and not _speaks(line)


def _is_first_sentence(title: range, lines: list[_Line], text: str, words: Sequence[Word]) -> bool:
    """Whether what could be the title reads as a sentence, and is no Markdown heading.

    The text's last blank line sets it off as a title, unless the writer speaks in it and only one line follows.
    """
    line = words[title.start : title.stop]
    is_sentence = lacks_only_its_stop(line) or (line[-1].form in {".", "!"} and not is_in_title_case(line))
    is_set_off = title.stop == max((own.words.start for own in lines if own.after_blank), default=0)
    is_title = is_markdown_heading(text, line[0]) or (is_set_off and (len(lines) > 2 or not _speaks(line)))
    return is_sentence and not is_title


def _speaks(line: Sequence[Word]) -> bool:
    return any(word.form.lower() in _FIRST_PERSON for word in line)


def _are_sentences(blocks: list[range], words: Sequence[Word]) -> bool:
    if len(blocks) < _MIN_SENTENCE_LINES or median(map(len, blocks)) > _MAX_USUAL_SENTENCE_WORDS:
        return False
    return sum(len(split_sentences(words, block)) == 1 for block in blocks) >= _ONE_SENTENCE_SHARE * len(blocks)
