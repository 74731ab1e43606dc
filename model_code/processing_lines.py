"""Tell what a line is from its words: a sentence, a heading, or a label such as a date, an address or a mail header."""

from collections.abc import Sequence

import regex

from .processing_words import Word

MAX_LABEL_WORDS = 8
_MAX_HEADING_WORDS = 16
_MAX_HEADER_WORDS = 60
_LONG_SENTENCE = 13  # words; a title that is a clause is shorter
_STOPS = {".", "!", "?"}
_NO_FIRST_WORDS = {"-", "–", "—", "*", "•", "·", "◦", "▪", "(", ","}  # of a heading: an item of a list, or an aside
_VERBS = regex.compile(
    r"am|is|are|was|were|has|have|had|do|does|did|[cw]ould|should|must|will|can(?:not|t)?|may|might|ought|needs?"
    r"|think|believe|feel|(?:dis)?agree|want|(?:do|does|did|is|are|should|would|could|wo)nt?"
)
_MINOR_WORDS = {"a", "an", "the", "and", "or", "but", "of", "in", "on", "at", "to", "by", "for", "as", "vs", "with"}
_VOICE = {"i", "my", "because", "since"}
_QUESTION_WORDS = {"why", "how", "what", "when", "where", "who", "should"}
# These are matched against a line's words in lower case, with a space between each two.
_GREETING = regex.compile(r"dear(?: .*)?|(?:hi|hello|hey|good (?:morning|afternoon|evening)|to whom)(?: .*)? [,:]")
_BYLINE_OR_DATE = regex.compile(
    r"(?:by|(?:name|date|class|course|teacher|student|period|word count) :)(?: .*)?"
    r"|(?:.* )?(?:\d+ [-/.] \d+ [-/.] \d+|(?:\d+\w* (?:of )?\p{L}+|\p{L}+ (?:\. )?\d+\w*)(?: ,)? \d{4})"
)
_MAIL_HEADER = regex.compile(r"(?:from|to|b?cc|subject|date|sent|re|fwd?|reply - to|attn|attachments?) :(?: .*)?")
_NEW_POINT = regex.compile(
    r"(?:(?:the|my|a|one|one more) )?(?:first|second|third|fourth|fifth|next|last|final|another)(?:ly)?"
    r" (?:,|of all|off|but not|and (?:foremost|final)|(?:\w+ )?(?:reason|point|argument|benefit|problem|advantage))"
    r"|one reason|finally|lastly|to (?:begin|start|conclude|sum|summari[sz]e)|in (?:conclusion|summary|closing|short)"
    r"|all in all|overall ,|for (?:all (?:of )?)?these reasons|on the other hand|admittedly|granted ,"
    r"|(?:some|others?|many|critics|opponents|you) (?:\w+ ){0,2}(?:say|argue|claim|object|worry|insist)"
)
_ADDRESS = regex.compile(
    r"(?:.* )?\d+\w? (?:\S+ ){1,5}"
    r"(?:street|st|avenue|ave|road|rd|drive|dr|lane|ln|boulevard|blvd|court|ct|terrace|highway|hwy|parkway)(?: [.,].*)?"
    r"|p(?: \. )?o(?: \.)? box \d.*"
    r"|(?:.* )?(?:(?:, (?:\p{L}+ (?:[.,] )?){1,2}|\p{L}{2} )\d{4,5}(?: - \d{4})?"  # a state and its ZIP code
    r"|\p{L}{1,2}\d\w? \d\p{L}{2}|\p{L}\d\p{L} \d\p{L}\d)"  # a British or Canadian postcode
    r"|.* @ \S+ \. .*"
    r"|(?:(?:tel|phone) : )?(?:\( )?\d{3} (?:[-.)] )?\d{3} (?:[-.] )?\d{4}"
)


def spelt(line: Sequence[Word]) -> str:
    return " ".join(word.form.lower() for word in line)


def is_label(line: Sequence[Word]) -> bool:
    """A few words with no closing stop, as a name, a date, a greeting or a signature has."""
    ends_in_initial = len(line) == 3 and line[-1].form == "." and len(line[1].form) == 1 and line[1].form.isupper()
    return len(line) <= MAX_LABEL_WORDS and (line[-1].form not in _STOPS or ends_in_initial)


def is_greeting(line: Sequence[Word]) -> bool:
    return is_label(line) and bool(_GREETING.fullmatch(spelt(line)))


def is_byline_or_date(line: Sequence[Word]) -> bool:
    return bool(_BYLINE_OR_DATE.fullmatch(spelt(line)))


def is_mail_header(line: Sequence[Word]) -> bool:
    return len(line) <= _MAX_HEADER_WORDS and bool(_MAIL_HEADER.fullmatch(spelt(line[:MAX_LABEL_WORDS])))


def is_address(line: Sequence[Word]) -> bool:
    """A line of a postal address, an email address or a telephone number."""
    return len(line) <= _MAX_HEADING_WORDS and bool(_ADDRESS.fullmatch(spelt(line))) and not _reads_as_prose(line)


def opens_a_point(line: Sequence[Word]) -> bool:
    """Whether a sentence begins as a new reason, an opposing view or a conclusion does."""
    return bool(_NEW_POINT.match(spelt(line[:MAX_LABEL_WORDS])))


def is_in_title_case(line: Sequence[Word]) -> bool:
    return not any(word.spaced and word.form.islower() and word.form not in _MINOR_WORDS for word in line)


def _reads_as_prose(line: Sequence[Word]) -> bool:
    """An email address is in lower case too, but stands with no verb."""
    return _has_verb(line) if any(word.form == "@" for word in line) else not is_in_title_case(line)


def is_markdown_heading(text: str, first: Word) -> bool:
    return text[max(0, first.start - MAX_LABEL_WORDS) : first.start].rstrip(" *_").endswith("#")


def lacks_only_its_stop(line: Sequence[Word]) -> bool:
    """Whether a line is plainly a sentence: it has a verb, and a writer's voice, a small first letter or many words."""
    forms = [word.form.lower() for word in line]
    if is_in_title_case(line) or forms[-1] in _STOPS or forms[0] in _QUESTION_WORDS or not _has_verb(line):
        return False
    return len(line) >= _LONG_SENTENCE or line[0].form.islower() or not _VOICE.isdisjoint(forms)


def is_heading(line: Sequence[Word]) -> bool:
    """Whether a line on its own is no sentence of the essay: a heading, a signature or an address."""
    if is_address(line):
        return True
    if len(line) > _MAX_HEADING_WORDS or line[0].form in _NO_FIRST_WORDS or line[0].form.islower():
        return False
    if is_in_title_case(line) and not (line[-1].form.isupper() and _has_verb(line)):
        is_titled = sum(len(word.form) > 3 for word in line[1:]) > 1
        return is_label(line) or (is_titled and line[-1].form not in {".", "!"})
    return is_label(line) and (line[0].form.lower() in _QUESTION_WORDS or not _has_verb(line))


def _has_verb(line: Sequence[Word]) -> bool:
    """Whether it has one of the commonest finite verbs."""
    return any(_VERBS.fullmatch(word.form.lower()) for word in line)
