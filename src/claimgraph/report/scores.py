"""Scores as they are printed, in percent, and as a table for the terminal."""

from collections.abc import Mapping, Sequence
from typing import Any

from tabulate import tabulate

from claimgraph.terminal import printable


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


def score_table(scores: dict[str, Any]) -> str:
    measures = {name: entry for name, entry in scores.items() if isinstance(entry, dict) and "per_class" in entry}
    rows = [["", "tp", "fp", "fn", "precision", "recall", "F1", "macro F1", "accuracy"]]
    for name, entry in measures.items():
        rows.append(_row(name, entry))
        if len(entry["per_class"]) > 1:
            rows += [_row(f"  {printable(label)}", values) for label, values in entry["per_class"].items()]
    if not any(row[-1] for row in rows[1:]):
        rows = [row[:-1] for row in rows]
    count = scores["documents"]
    lines = [
        f"Protocol {scores['protocol']}, {scores['level']} level, {count} document{'s' * (count != 1)}",
        "",
    ]
    lines += _aligned(rows)
    if any("intervals" in entry for entry in measures.values()):
        lines += ["", "Brackets hold 95% bootstrap intervals over the documents."]
    if tests := {name: entry["versus_baseline"] for name, entry in measures.items() if "versus_baseline" in entry}:
        rows = [[name, difference(test["f1"]), difference(test["macro_f1"])] for name, test in tests.items()]
        lines += ["", "Gain over the baseline, with its 95% interval and a paired permutation test:", ""]
        lines += _aligned([["", "F1", "macro F1"], *rows])
    if suited := scores.get("suited_protocol"):
        lines += ["", f"The gold is not in the essay scheme, so this protocol misreads its links. Use {suited}."]
    if quotes := scores.get("quotes"):
        lines += [
            "",
            f"{quotes['unplaced']} of {quotes['total']} quotes were not found, and are false positives.",
        ]
    if widened := scores.get("widened_components"):
        lines += ["", f"{widened} gold components begin or end inside a word, and were scored with all of it."]
    if misquoted := scores.get("misquoted_components"):
        lines += ["", f"{misquoted} components do not quote the text at their offsets. The offsets were scored."]
    if unknown := scores.get("unknown_labels"):
        lines += [
            "",
            f"These predicted labels are not in the gold, and count as wrong: {', '.join(map(repr, unknown))}",
        ]
    return "\n".join(lines)


def _row(name: str, entry: dict[str, Any]) -> list[str]:
    return [
        name,
        *(str(entry[count]) for count in ("tp", "fp", "fn")),
        percent(entry["precision"]),
        percent(entry["recall"]),
        score_of(entry, "f1"),
        score_of(entry, "macro_f1") if "macro_f1" in entry else "",
        percent(entry["accuracy"]) if "accuracy" in entry else "",
    ]


def _aligned(rows: list[list[str]]) -> list[str]:
    sides = ["left", *["right"] * (len(rows[0]) - 1)]
    return tabulate(rows, tablefmt="plain", colalign=sides, disable_numparse=True, preserve_whitespace=True).split("\n")
