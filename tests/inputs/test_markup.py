import pytest

from claimgraph import ClaimgraphError
from claimgraph.inputs.markup import cell_content


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ('<p dir="ltr">Tea</p><p><br></p><p>It is\n  warm &amp; calm.<br></p>', "Tea\n\nIt is warm & calm."),
        ("<P><b>T</b><span>ea</span> isn&#39;t <i>cold</i>.<o:p></o:p></P>", "Tea isn't cold."),
        ("Tea<br>is warm.<br /><br />Drink it.", "Tea\nis warm.\n\nDrink it."),
        ("<b>Tea</b>\r\nIt is warm, and 1 < 2.", "Tea\nIt is warm, and 1 < 2."),
        ("Tea &amp; cake\n<my name>", "Tea & cake\n<my name>"),
        ("<p>Tea<p>Milk", "Tea\n\nMilk"),
        ("<ul><li>Tea</li><li>Milk</li></ul><table><tr><td>a</td><td>b</td></tr></table>", "Tea\n\nMilk\n\na\n\nb"),
        ("<html><head><title>Page</title><style>p {}</style></head><body>T<!-- a -->ea</body></html>.", "Tea."),
        ("<p>\x1b[1mTea\0 \ud83d</p><script>go()</script>", "Tea \ufffd"),
        ("<p>" + "<font>a" * 1000 + "</p>", "a" * 1000),
        ("<p></p>", ""),
        (
            "<b>Tea</b> wins if cost<gain, or a<b and c>d.\nSo drink.",
            "Tea wins if cost<gain, or a<b and c>d.\nSo drink.",
        ),
        ("<p>If x<y, ask <jo@example.org>.</p><p class=a>Now.</p>", "If x<y, ask <jo@example.org>.\n\nNow."),
        ("<p>Learn <style> and <TITLE>, says <Lee>.</p>", "Learn <style> and <TITLE>, says <Lee>."),
        ("Tea <!-- yes<br>is 1 <? 2, <!!! so drink.", "Tea <!-- yes\nis 1 <? 2, <!!! so drink."),
        ("<?xml:namespace prefix = o /><!DOCTYPE html><p><![if !lists]>Tea<![endif]><hr>Milk</p>", "Tea\n\nMilk"),
    ],
)
def test_markup_gives_the_text_that_a_browser_shows(markup, text):
    assert cell_content(markup, "a").text == text and not cell_content(markup, "a").left_out


@pytest.mark.parametrize("text", ["If a < b and b > c, go.", "The <p> tag is old.", "R&D; Q&A", "<me@example.org>"])
def test_plain_text_has_no_markup(text):
    assert cell_content(text, "a").text == text


def test_what_is_left_out_is_named():
    markup = '<p>Tea<span style="DISPLAY: none"> secretly</span> is <del>cold</del>warm.<img src="a.png"></p>'
    assert cell_content(markup, "row 2")[:2] == ("Tea is warm.", ["hidden text", "deleted text", "pictures"])


def test_markup_that_is_nested_too_deeply_is_refused_and_not_cut_short():
    with pytest.raises(ClaimgraphError, match="row 2 cannot be read as HTML"):
        cell_content("<div>a" * 5000, "row 2")
