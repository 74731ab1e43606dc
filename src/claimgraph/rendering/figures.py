"""Scores as they are printed: in percent, with a dash where there is nothing to score."""

from collections.abc import Mapping, Sequence
from typing import Any


def percent(value: float | None, interval: Sequence[float] | None = None, *, sign: str = "") -> str:
    if value is None:
        return "-"
    bounds = f" [{100 * interval[0]:{sign}.2f}, {100 * interval[1]:{sign}.2f}]" if interval else ""
    return f"{100 * value:{sign}.2f}{bounds}"


def score_of(entry: Mapping[str, Any], name: str) -> str:
    """One score of a measure or class, with its interval if it has one."""
    return percent(entry.get(name), entry.get("intervals", {}).get(name))


def difference(test: Mapping[str, Any]) -> str:
    """The result of a paired test."""
    if test["difference"] is None:
        return "-"
    p_value = "p < 0.001" if test["p_value"] < 0.001 else f"p = {test['p_value']:.3f}"
    runs = test.get("by_run", [])
    agreement = f", up in {sum(gain > 0 for gain in runs)} of {len(runs)} runs" if len(runs) > 1 else ""
    return f"{percent(test['difference'], test['interval'], sign='+')}, {p_value}{agreement}"
