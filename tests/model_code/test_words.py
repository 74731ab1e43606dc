import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimgraph.model_code.processing_words import split_words


def forms(text):
    return [word.form for word in split_words(text)]


def test_punctuation_is_a_word_of_its_own():
    assert forms("Don't stop, 3.5 times!") == ["Don", "'", "t", "stop", ",", "3", ".", "5", "times", "!"]


def test_typography_does_not_change_the_forms():
    fancy = unicodedata.normalize("NFD", "“Café”\u00a0 isn’t co\u00adoper\u200bative \u200b")
    assert forms(fancy) == forms('"Café" isn\'t cooperative')


@pytest.mark.parametrize(
    "text",
    [
        "## Ban all cars ##",
        "#\u00a0Ban all cars",
        "Ban all cars\r\n===",
        "> > Ban *all* __cars__",
        "***Ban all*** `cars`",
        "**Ban _all_\ncars**\n\n---",
        "Ban [all cars](https://example.org/a_(b))",
    ],
)
def test_markdown_marks_are_no_words(text):
    assert [text[word.start : word.end] for word in split_words(text)] == forms(text) == ["Ban", "all", "cars"]


@pytest.mark.parametrize("text", ["2 * 3 * 4 > 5", "#1 is a*b*c", "snake_case_name f**k s**t", "[1] (a)"])
def test_other_uses_of_those_characters_stay(text):
    assert "".join(forms(text)) == text.replace(" ", "")


def test_a_compound_may_be_wrapped_at_its_hyphen():
    assert [word.spaced for word in split_words("car- \r\n  free -\nyes")] == [True, False, False, True, True]


def test_offsets_count_code_points():
    assert split_words("😀 yes")[1][1:3] == (2, 5)


def test_a_lone_surrogate_is_replaced():
    assert forms("a \ud83d b") == ["a", "\ufffd", "b"]


@given(st.text(st.characters(exclude_characters="*_`#>=-[")))
def test_words_are_in_order_and_cover_every_visible_character(text):
    words = split_words(text)
    covered = [index for word in words for index in range(word.start, word.end)]
    assert covered == sorted(set(covered))
    assert all(word.form for word in words)
    left_out = (text[index] for index in set(range(len(text))) - set(covered))
    assert all(unicodedata.category(character) in ("Zs", "Zl", "Zp", "Cc", "Cf") for character in left_out)
