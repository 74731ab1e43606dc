"""The argument graph and its JSON form."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from .elements import find_targets
from .processing_layout import paragraph_starts

SCHEMA_VERSION = 1
YES, NO, UNSURE = "yes", "no", "unsure"
# What a verdict can be about. With "no" for one of the first two, the graph is empty.
QUESTIONS = ENGLISH, ARGUMENT, THESIS, COUNTER_ARGUMENT, ANSWER = (
    "english",
    "argument",
    "thesis",
    "counter_argument",
    "answer",
)
# The report's "summary" and "html" of a graph. `import claimgraph` sets them, so a checkpoint's copy has none.
VIEWS: dict[str, Callable[["Graph"], Any]] = {}


@dataclass(frozen=True, kw_only=True)
class Component:
    """A span of the text with a role in the argument: `text` is `graph.text[start:end]`, and `type` its label.

    `stance` is a claim's side, such as For or Against. `score` is the model's confidence, and None in gold data.

    >>> Component(id=0, type="Claim", start=0, end=8, text="Ban cars", stance="For").stance
    'For'
    """

    id: int
    type: str
    start: int
    end: int
    text: str
    stance: str | None = None
    score: float | None = None


@dataclass(frozen=True, kw_only=True)
class Relation:
    """A link from the component with id `source` to the one with id `target`. `score` is as for a `Component`.

    >>> Relation(source=1, target=0, type="supports")
    Relation(source=1, target=0, type='supports', score=None)
    """

    source: int
    target: int
    type: str
    score: float | None = None


@dataclass(frozen=True, kw_only=True)
class Element:
    """A part of a school essay as teachers mark it, such as its Position. Most fields are as for a `Component`.

    `target` is the index, in the graph's `elements`, of the one that it backs or answers.

    >>> Element(type="Position", start=0, end=9, text="Ban cars.").type
    'Position'
    """

    type: str
    start: int
    end: int
    text: str
    score: float | None = None
    target: int | None = None


@dataclass(frozen=True, kw_only=True)
class TeacherNote:
    """What a teacher wrote to the student about the text between two offsets."""

    start: int
    end: int
    note: str


@dataclass(frozen=True, kw_only=True)
class Graph:
    """A text with its components, in text order, and the relations between them.

    `elements` are the same argument at a coarser grain, in text order too. They are empty for a model that has none.
    `verdicts` has "yes", "no" or "unsure" for each question that the model was fitted to answer, such as "thesis".
    `corrected` says that a person changed or approved it. `teacher_notes` go back to the student with the essay.
    `roles` says what the labels mean, where their names do not; `Roles` lists its keys.
    `meta` holds the cells that `--keep-column` chose from the essay's row.

    >>> claim = Component(id=0, type="Claim", start=0, end=8, text="Ban cars")
    >>> Graph(text="Ban cars.", components=(claim,)).components[0].text
    'Ban cars'
    """

    id: str | None = None
    text: str
    components: tuple[Component, ...] = ()
    relations: tuple[Relation, ...] = ()
    elements: tuple[Element, ...] = ()
    verdicts: Mapping[str, str] | None = field(default=None, hash=False)
    corrected: bool = False
    teacher_notes: tuple[TeacherNote, ...] | None = None
    roles: Mapping[str, Any] | None = field(default=None, hash=False)
    meta: Mapping[str, Any] | None = field(default=None, hash=False)
    _sought_elements: bool = field(default=False, repr=False, compare=False)  # though perhaps none was found

    def to_dict(self) -> dict[str, Any]:
        """The graph as plain data, which is what `--format json` writes.

        >>> Graph(text="Ban cars.").to_dict()
        {'schema': 1, 'id': None, 'text': 'Ban cars.', 'components': [], 'relations': []}
        """
        elements = [dict(vars(element)) for element in self.elements]
        notes = [dict(vars(note)) for note in self.teacher_notes or ()]
        return {
            "schema": SCHEMA_VERSION,
            "id": self.id,
            "text": self.text,
            "components": [dict(vars(component)) for component in self.components],
            "relations": [dict(vars(relation)) for relation in self.relations],
            **({"elements": elements} if elements or self._sought_elements else {}),
            **({"verdicts": dict(self.verdicts)} if self.verdicts else {}),
            **({"corrected": True} if self.corrected else {}),
            **({} if self.teacher_notes is None else {"teacher_notes": notes}),
            **({"roles": dict(self.roles)} if self.roles else {}),
            **({"meta": dict(self.meta)} if self.meta else {}),
        }

    def summary(self) -> dict[str, Any]:
        """The thesis and the counts that a report states, as a dict: one row of `--format summary`.

        >>> Graph(text="Ban cars.").summary()["words"]
        2
        """
        return VIEWS["summary"](self)

    def _repr_html_(self) -> str | None:
        """The report, for a notebook."""
        return VIEWS["html"](self) if VIEWS else None

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Graph":
        """Make a graph from the result of `to_dict`, or from a row of a corpus's `document` view.

        Raises ValueError for a schema that this release cannot read, and KeyError for a missing key.

        >>> data = {"text": "Ban cars.", "components": [{"id": 0, "type": "Claim", "start": 0, "end": 8}]}
        >>> Graph.from_dict(data).components[0].text
        'Ban cars'
        """
        if data.get("schema", SCHEMA_VERSION) != SCHEMA_VERSION:
            raise ValueError(
                f"the graph has schema {data['schema']!r}, and this release reads schema {SCHEMA_VERSION}. "
                "Upgrade claimgraph."
            )
        text = data["text"]
        components = tuple(
            Component(id=item["id"], stance=item.get("stance"), **_span_fields(item, text))
            for item in (data.get("components") or () if "elements" in data else data["components"])
        )
        relations = tuple(
            Relation(source=item["source"], target=item["target"], type=item["type"], score=item.get("score"))
            for item in data.get("relations", ())
        )
        stored = data.get("elements") or ()
        elements = tuple(Element(target=item.get("target"), **_span_fields(item, text)) for item in stored)
        if elements and not any("target" in item for item in stored):
            elements = with_targets(
                elements, [own["start"] for own in data.get("paragraphs") or ()] or paragraph_starts(text)
            )
        notes = data.get("teacher_notes")
        return cls(
            id=data.get("id"),
            text=text,
            components=components,
            relations=relations,
            elements=elements,
            verdicts={name: word for name, word in (data.get("verdicts") or {}).items() if word} or None,
            corrected=data.get("corrected") is True,
            teacher_notes=None if notes is None else tuple(TeacherNote(**note) for note in notes),
            roles={role: labels for role, labels in (data.get("roles") or {}).items() if labels is not None} or None,
            meta=meta if isinstance(meta := data.get("meta"), Mapping) and meta else None,
            _sought_elements=data.get("elements") is not None,
        )


def with_targets(elements: Sequence[Element], paragraphs: Sequence[int]) -> tuple[Element, ...]:
    """The elements, each with the target that its place gives it. `paragraphs` has each one's first offset."""
    targets = find_targets(elements, paragraphs)
    return tuple(replace(element, target=target) for element, target in zip(elements, targets, strict=True))


def _span_fields(item: Mapping[str, Any], text: str) -> dict[str, Any]:
    start, end = item["start"], item["end"]
    quote = item.get("text") or text[start:end]
    return {"type": item["type"], "start": start, "end": end, "text": quote, "score": item.get("score")}
