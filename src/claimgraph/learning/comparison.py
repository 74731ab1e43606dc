"""Compare a model with and without the new habits, and tell the teacher."""

import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from tabulate import tabulate

from claimgraph.learning.essays import MEASURE, PROTOCOL, Reading, agreement
from claimgraph.model_code.decoding_habits import Change
from claimgraph.report.scores import percent

BETTER, UNCLEAR = "better", "unclear"
_ALL = "Mean of all types"


def compare(readings: Sequence[Reading], held_out: Sequence[Sequence[Change]]) -> dict[str, Any]:
    """`held_out` has each essay's changes, by habits that were fitted on other essays."""
    old, new = agreement(readings, [[] for _ in readings]), agreement(readings, held_out, tested=True)
    tests = new["versus_baseline"]
    scores = {_ALL: {"old": old["macro_f1"], "new": new["macro_f1"], **tests["macro_f1"]}}
    for name, test in tests["per_class"].items():
        before, after = (own["per_class"].get(name, {}).get("f1") for own in (old, new))
        scores[name] = {"old": before, "new": after, **test}
    verdict = BETTER if new["macro_f1"] > old["macro_f1"] else UNCLEAR
    return {"protocol": PROTOCOL, "measure": MEASURE, "held_out": len(readings), "scores": scores, "verdict": verdict}


def describe(result: Mapping[str, Any], table_format: str = "plain") -> str:
    """Paragraphs, of which the last says what to do. `table_format` is one of tabulate's."""
    if result["verdict"] != BETTER:
        return (
            f"Your {result['held_out']} essays show no habit that would bring the model nearer to your marks on other "
            f"essays.\n\nNo new model was saved. Keep using {result['old']}, and try again after correcting more."
        )
    rows = [
        (name, percent(own["old"]), percent(own["new"]), percent(own["difference"], own["interval"], sign="+"))
        for name, own in result["scores"].items()
        if own["old"] != own["new"]
    ]
    headings = ["Type", "Old", "New", "Difference, with its 95% interval"]
    is_clear = any(own["interval"] and own["interval"][0] > 0 for own in result["scores"].values())
    finding = "is better. To use it" if is_clear else "did better, but by so little that it could be chance. To try it"
    return "\n\n".join(
        [
            f"Agreement with your marks on {result['held_out']} essays, each held out in turn (F1, out of 100):",
            tabulate(rows, headings, table_format, disable_numparse=True),
            "The habits were chosen on the same essays, so expect a little less on others.",
            f"The new model {finding}: claimgraph demo --model {shlex.quote(result['new'])}",
        ]
    )
