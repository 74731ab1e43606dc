"""Graphs that are hard to write: awkward text, other labels, several parents, cycles."""

from hypothesis import strategies as st

from claimgraph import Component, Graph, Relation

MARKUP = (
    "<script>window.broken=1</script> <img src=x onerror='window.broken=1'> &amp; </mark> {{ 7*7 }} \"q\" \\n "
    "https://example.org/a_b_c *a* [b]: <c> {d} #e @f :smile: .A. /* g */ // 😀 café"
)
_WORDS = st.sampled_from([*MARKUP.split(), "=1+1", "-", "+", ";", ",", "\\", "e\u0301", "a\u00adb", "word"])
_SPACES = st.sampled_from([" ", " ", " ", "  ", "\n", "\r\n", "\r", "\t", "\u00a0", "\u2028", "\n\n"])
_ESSAY_LABELS = [("MajorClaim", None), ("Claim", "For"), ("Claim", "Against"), ("Premise", None)]
_OTHER_LABELS = [("Claim", None), ("Evidence", None), ("value_2", None), ("ADU", "pro")]


@st.composite
def graphs(draw, name="essay", *, forest=False, scores=False):
    """A `forest` gives each component at most one relation or a stance. Components may begin inside a word."""
    labels, kinds = draw(
        st.sampled_from([(_ESSAY_LABELS, ["supports", "attacks"]), (_OTHER_LABELS, ["reason", "Partial-Attack"])])
    )
    score = st.sampled_from([0.25, 0.5, 0.875]) if scores else st.none()
    text, components = "Title", []
    for index in range(draw(st.integers(0, 6))):
        text += draw(_SPACES | st.sampled_from(["", ". 😀 "]))
        start = len(text)
        text += draw(_WORDS) + "".join(draw(_SPACES) + word for word in draw(st.lists(_WORDS, max_size=4)))
        kind, stance = draw(st.sampled_from(labels))
        place = {"start": start, "end": len(text), "text": text[start:]}
        components.append(Component(id=index, type=kind, stance=stance, score=draw(score), **place))
    relations = []
    for component in components:
        others = [other.id for other in components if other is not component]
        most = int(not component.stance) if forest else 2
        for target in sorted(draw(st.sets(st.sampled_from(others), max_size=most))) if others else []:
            link = {"source": component.id, "target": target}
            relations.append(Relation(**link, type=draw(st.sampled_from(kinds)), score=draw(score)))
    return Graph(id=name, text=text + draw(_SPACES), components=tuple(components), relations=tuple(relations))


def batches(**options):
    return st.tuples(graphs("a", **options), graphs("b é", **options))


def marked_up(name="essay"):
    """A thesis, a claim against it and an attack on that, all full of markup."""
    parts = [f"{word} {MARKUP}" for word in ("Thesis", "Claim", "=Premise")]
    text = f"<h1>{MARKUP[:33]}\n" + ".\n".join(parts[:2]) + f". {parts[2]}."
    labels = [("MajorClaim", None), ("Claim", "Against"), ("Premise", None)]
    components = tuple(
        Component(id=n, type=kind, stance=stance, start=(at := text.index(part)), end=at + len(part), text=part)
        for n, (part, (kind, stance)) in enumerate(zip(parts, labels, strict=True))
    )
    return Graph(id=name, text=text, components=components, relations=(Relation(source=2, target=1, type="attacks"),))
