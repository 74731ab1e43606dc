"""A finished run on disk: its settings, and counts for each essay. It holds no text."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from claimgraph.errors import ClaimgraphError
from claimgraph.evaluate_metric.counts import Tally, as_array, classes_of
from claimgraph.files import write_text

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Record:
    """`plain` and `shuffled` have one tally for each of `essays`; `shuffled` is empty without the probe."""

    recipe: dict[str, Any]
    scoring: dict[str, Any]
    training: dict[str, Any]
    essays: list[str]
    plain: list[Tally]
    shuffled: list[Tally]
    edges: dict[str, list[int]] = field(default_factory=dict)  # EDU-AP's `edge_histograms`

    def write(self, path: Path) -> None:
        data = {
            "format_version": FORMAT_VERSION,
            **vars(self),
            "plain": _by_class(self.plain),
            "shuffled": _by_class(self.shuffled),
        }
        lines = [f'"{name}":{json.dumps(value, separators=(",", ":"))}' for name, value in data.items()]
        write_text(path, "{\n" + ",\n".join(lines) + "\n}\n")

    @classmethod
    def read(cls, path: Path) -> "Record":
        try:
            data = json.loads(path.read_bytes())
            if data.pop("format_version") == FORMAT_VERSION:
                size = len(data["essays"])
                return cls(**data | {name: _by_essay(data[name], size) for name in ("plain", "shuffled")})
        except (ValueError, LookupError, TypeError, AttributeError):
            raise ClaimgraphError(f"{path} is damaged. Delete it to repeat that run.") from None
        raise ClaimgraphError(f"{path} has a format_version that this release cannot read. Upgrade claimgraph.")


def _by_class(tallies: list[Tally]) -> dict[str, dict[str, list]]:
    """measure -> class -> [tp, fp, fn] for each essay"""
    return {
        measure: {name: as_array(tallies, measure, [name])[:, 0].tolist() for name in classes_of(tallies, measure)}
        for measure in (tallies[0] if tallies else [])
    }


def _by_essay(columns: dict[str, dict[str, list]], size: int) -> list[Tally]:
    return [
        {measure: {name: rows[essay] for name, rows in classes.items()} for measure, classes in columns.items()}
        for essay in range(size if columns else 0)
    ]
