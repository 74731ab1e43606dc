"""Tell a text that is plainly not English."""

import re

# Common in English, and rare as words of other languages. They make up about a third of an English essay.
_COMMON = re.compile(
    "the|and|of|to|that|it|for|you|they|this|with|be|are|have|not|but|can|would|should|will|their|there|because|"
    "from|or|if|more|people|what|when|which|our|my|your|about|than|them|these"
)
_MIN_WORDS = 30
_MIN_COMMON_SHARE = 0.07
_SAMPLE_CHARACTERS = 5000


def is_plainly_not_english(text: str) -> bool:
    words = re.findall(r"[^\W\d_]+", text[:_SAMPLE_CHARACTERS].lower())
    letters = "".join(words)
    if len(letters) >= _MIN_WORDS and len(letters.encode("ascii", "ignore")) < len(letters) / 2:
        return True
    common = sum(bool(_COMMON.fullmatch(word)) for word in words)
    return len(words) >= _MIN_WORDS and common < _MIN_COMMON_SHARE * len(words)
