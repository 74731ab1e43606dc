"""The scoring protocols. Each says what counts as an item; the metric card describes them."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from itertools import groupby, permutations

from .annotation import NOWHERE, ROOT, Annotation, Span, Unit
from .checking import GraphDict, ScoringError
from .matching import Item

MAJOR_CLAIM, CLAIM, PREMISE = "MajorClaim", "Claim", "Premise"
LINK_MEASURES = ("relation", "unlabelled_relation", "link", "stance")  # how their names begin
_POLARITY = {"For": "support", "supports": "support", "Against": "attack", "attacks": "attack"}
_ELEMENTS = ("Lead", "Position", "Claim", "Counterclaim", "Rebuttal", "Evidence", "Concluding Statement")
_EDU_AP_LINKS = {"Against": "Agn", "supports": "Sup", "attacks": "Att"}

Items = Callable[[Annotation, bool], list[Item]]  # the flag: whether each paragraph stands alone
Labels = Callable[[Annotation], list[str]]


@dataclass(frozen=True)
class Protocol:
    """Measures by name: `items` are matched at each α and `points` exactly; `labels` are compared place by place.

    `elements` are read from a graph's elements, and matched by halves. The measures in `among_matched` count only
    the items whose span has a partner on the other side.
    """

    items: dict[str, Items] = field(default_factory=dict)
    points: dict[str, Items] = field(default_factory=dict)
    labels: dict[str, Labels] = field(default_factory=dict)
    elements: dict[str, Items] = field(default_factory=dict)
    among_matched: tuple[str, ...] = ()
    needs_gold_spans: bool = False
    for_essays: bool = False  # it reads the essay scheme's types and stances
    always_by_paragraph: bool = False


def _spans(annotation: Annotation, by_paragraph: bool) -> list[Item]:
    return [Item("span", (unit.span,)) for unit in annotation.units]


def _components(annotation: Annotation, by_paragraph: bool) -> list[Item]:
    return [Item(unit.type, (unit.span,)) for unit in annotation.units]


def _components_with_stance(annotation: Annotation, by_paragraph: bool) -> list[Item]:
    return [
        Item(f"{unit.type}:{unit.stance}" if unit.type == CLAIM and unit.stance else unit.type, (unit.span,))
        for unit in annotation.units
    ]


def _components_and_other(annotation: Annotation, by_paragraph: bool) -> list[Item]:
    breaks = set(annotation.breaks if by_paragraph else [])
    others: list[Span] = []
    for word, tag in enumerate(_typed_bio(annotation)):
        if tag == "O":
            continues = others and others[-1].stop == word and word not in breaks
            others.append(Span(others.pop().start if continues else word, word + 1))
    return _components(annotation, by_paragraph) + [Item("Other", (span,)) for span in others]


def _links(annotation: Annotation, by_paragraph: bool) -> list[Item]:
    """The premises' relations. One that starts at a claim is not scored: its stance ties it to the thesis."""
    return [
        Item(link.type, (link.source.span, link.target.span))
        for link in annotation.links
        if link.source.type not in (MAJOR_CLAIM, CLAIM)
    ]


def _all_links(annotation: Annotation, by_paragraph: bool) -> list[Item]:
    return [Item(link.type, (link.source.span, link.target.span)) for link in annotation.links]


def _unlabelled(links: Items) -> Items:
    return lambda annotation, by_paragraph: [Item("link", item.spans) for item in links(annotation, by_paragraph)]


def _one_link_per_component(annotation: Annotation, by_paragraph: bool) -> list[Item]:
    def scope(unit: Unit) -> int:
        return annotation.paragraph_of(unit) if by_paragraph else 0

    last_major_claim = {scope(unit): unit.span for unit in annotation.units if unit.type == MAJOR_CLAIM}
    linked = {link.source for link in annotation.links}
    items = _links(annotation, by_paragraph)
    for unit in annotation.units:
        if unit.type == MAJOR_CLAIM:
            items.append(Item("root", (unit.span, ROOT)))
        elif unit.type == CLAIM:
            items.append(Item(unit.stance or "none", (unit.span, last_major_claim.get(scope(unit), ROOT))))
        elif unit.type == PREMISE and unit not in linked:
            items.append(Item("none", (unit.span, NOWHERE)))
    return items


def _edu_ap_classes(annotation: Annotation, by_paragraph: bool) -> list[Item]:
    items = _components_and_other(annotation, by_paragraph)
    return [item._replace(label="NA") if item.label == "Other" else item for item in items]


def _edu_ap_links(annotation: Annotation, by_paragraph: bool) -> list[Item]:
    """EDU-AP's edges. A claim with no stance, or a premise with no relation, has none."""
    major_claims = [unit for unit in annotation.units if unit.type == MAJOR_CLAIM]
    first = {annotation.paragraph_of(unit): unit.span for unit in reversed(major_claims)}
    items = _links(annotation, by_paragraph) + [Item("Def", (unit.span, ROOT)) for unit in major_claims]
    for unit in annotation.units:
        if unit.type == CLAIM and unit.stance:
            items.append(Item(unit.stance, (unit.span, first.get(annotation.paragraph_of(unit), ROOT))))
    return [Item(_EDU_AP_LINKS.get(item.label, item.label), item.spans) for item in items]


def _boundaries(annotation: Annotation, by_paragraph: bool) -> list[Item]:
    """The words that begin a unit, without the text's first word, which always does."""
    given = {0, *(annotation.breaks if by_paragraph else [])}
    starts = {unit.span.start for unit in annotation.units} - given
    return [Item("boundary", (Span(start, start + 1),)) for start in sorted(starts)]


def _typed_bio(annotation: Annotation) -> list[str]:
    """Each word's BIO tag. Where predicted components overlap, the later one has the words."""
    tags = ["O"] * annotation.length
    for unit in annotation.units:
        for word in range(*unit.span):
            tags[word] = f"{'B' if word == unit.span.start else 'I'}-{unit.type}"
    return tags


def _word_labels(rename: Callable[[str], str]) -> Labels:
    return lambda annotation: [rename(tag) for tag in _typed_bio(annotation)]


def _link_or_not(annotation: Annotation) -> list[str]:
    linked = {(link.source, link.target) for link in annotation.links}
    return [
        "link" if pair in linked else "no link"
        for _, units in groupby(annotation.units, annotation.paragraph_of)
        for pair in permutations(units, 2)
    ]


def _polarities(annotation: Annotation) -> list[str]:
    """Support or attack for each component, or an empty label if it has no stance and no relation."""
    outgoing = {link.source: link.type for link in sorted(annotation.links)}
    sides = _POLARITY | annotation.sides
    return [sides.get(unit.stance or outgoing.get(unit, ""), "") for unit in annotation.units]


PROTOCOLS = {
    "eger": Protocol(items={"component": _components, "relation": _one_link_per_component}, for_essays=True),
    "morio": Protocol(
        items={
            "span": _spans,
            "component": _components_with_stance,
            "unlabelled_relation": _unlabelled(_links),
            "relation": _links,
        },
        for_essays=True,
    ),
    "graph": Protocol(
        items={
            "span": _spans,
            "component": _components,
            "unlabelled_relation": _unlabelled(_all_links),
            "relation": _all_links,
        }
    ),
    "shuffling": Protocol(
        items={"span": _spans, "component": _components, "component_and_other": _components_and_other},
        labels={
            "word_bio": _word_labels(lambda tag: tag[0]),
            "word_argument": _word_labels(lambda tag: "O" if tag == "O" else "A"),
            "word_typed_bio": _typed_bio,
            "word_type": _word_labels(lambda tag: tag[2:] or "Other"),
        },
    ),
    "edu-ap": Protocol(
        items={
            "span": _spans,
            "class": _edu_ap_classes,
            "unlabelled_relation": _unlabelled(_edu_ap_links),
            "relation": _edu_ap_links,
        },
        among_matched=("class",),
        always_by_paragraph=True,
        for_essays=True,
    ),
    "feedback-prize": Protocol(elements={"element": _components}),
    "segmentation": Protocol(items={"span": _spans}, points={"boundary": _boundaries}),
    "gold-spans": Protocol(
        labels={
            "type": lambda annotation: [unit.type for unit in annotation.units],
            "link": _link_or_not,
            "stance": _polarities,
        },
        needs_gold_spans=True,
    ),
}


def get_protocol(name: str) -> Protocol:
    if name not in PROTOCOLS:
        raise ScoringError(f"there is no protocol {name!r}. Choose one of: {', '.join(PROTOCOLS)}")
    return PROTOCOLS[name]


def usual_protocol(component_types: Collection[str], linked_types: Collection[str]) -> str:
    """The protocol for a model that finds these components, and links those of `linked_types`."""
    if linked_types:
        is_for_essays = set(component_types) == {MAJOR_CLAIM, CLAIM, PREMISE} and set(linked_types) == {PREMISE}
        return "eger" if is_for_essays else "graph"
    return "segmentation" if set(component_types) == {"EDU"} else "shuffling"


def protocol_for(gold: Sequence[GraphDict]) -> str:
    """The protocol that suits checked gold graphs: eger for the essay scheme, else one that takes any labels."""
    for view, protocol in [("bio", "shuffling"), ("edu", "edu-ap")]:
        if gold and all(graph.get("view") == view for graph in gold):
            return protocol
    if not any(graph["components"] for graph in gold) and any(graph["elements"] for graph in gold):
        return "feedback-prize"
    for graph in gold:
        sources = {relation["source"] for relation in graph["relations"]}
        for item in graph["components"]:
            fits = {MAJOR_CLAIM: item["id"] not in sources, CLAIM: item["stance"], PREMISE: True}
            if not fits.get(item["type"]):
                return "graph"
    return "eger"


def unknown_labels(pairs: list[tuple[Annotation, Annotation]]) -> list[str]:
    """Predicted labels that neither the gold nor claimgraph's models use, and that are likely misspelt."""
    predicted, gold = (
        {label for side in sides for unit in side.units for label in (unit.type, unit.stance)}
        | {link.type for side in sides for link in side.links}
        for sides in zip(*pairs, strict=True)
    )
    return sorted(predicted - gold - {"", "Argument", MAJOR_CLAIM, CLAIM, PREMISE, *_POLARITY, *_ELEMENTS})
