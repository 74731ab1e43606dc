"""The papers' figures: F1 gained against the share of shuffled copies, and the probabilities of EDU-AP's edges."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

Setting = dict[str, Any]
_TITLES = {"related": "Gold relations", "reverse": "Their reverse", "unrelated": "Unrelated components"}
_CURVES = {None: ("without δ", "--"), "printed": ("δ as printed", "-"), "one-sided": ("one-sided δ", "-.")}


def shuffling_figures(settings: dict[str, Setting], measures: Sequence[str]) -> dict[str, Figure]:
    """By file name, one figure for each baseline, with a row for each shuffling mode and measure."""
    by_baseline: dict[str, dict[str, list[Setting]]] = defaultdict(lambda: defaultdict(list))
    for setting in sorted(settings.values(), key=_percent):
        if "baseline" in setting and _percent(setting) and not _percent(settings[setting["baseline"]]):
            by_baseline[setting["baseline"]][setting["recipe"]["shuffling"]].append(setting)
    figures = {}
    for baseline, by_mode in by_baseline.items() if measures else []:
        rows = [(measure, mode) for measure in measures for mode in sorted(by_mode)]
        figures[f"gain-over-{baseline}.png"] = figure = Figure(figsize=(10, 3 * len(rows)), layout="constrained")
        grid = figure.subplots(len(rows), 2, squeeze=False, sharey="col")
        for (left, right), (measure, mode) in zip(grid, rows, strict=True):
            _draw_classes(left, by_mode[mode], measure)
            _draw_mean(right, by_mode[mode], measure)
            left.set_title(f"{measure}, {mode}: each class", fontsize=10)
            right.set_title("Mean of the classes, with its 95% interval", fontsize=10)
            for axes in (left, right):
                axes.axhline(0, color="grey", linewidth=0.8)
                axes.set(xlabel="Shuffled copies added (%)", xticks=[0, *map(_percent, by_mode[mode])])
            left.set_ylabel(f"F1 points over {baseline}")
    return figures


def _percent(setting: Setting) -> float:
    return setting["recipe"]["shuffling_percent"]


def _draw_classes(axes: Axes, settings: list[Setting], measure: str) -> None:
    tests = [setting["versus_baseline"][measure]["per_class"] for setting in settings]
    for name, marker in zip(sorted({name for test in tests for name in test}), cycle("osD^v"), strict=False):
        gains = [_points(test.get(name, {}).get("difference")) for test in tests]
        axes.plot([0, *map(_percent, settings)], [0, *gains], marker=marker, label=name)
    axes.legend(fontsize=8)


def _draw_mean(axes: Axes, settings: list[Setting], measure: str) -> None:
    tests = [setting["versus_baseline"][measure]["macro_f1"] for setting in settings]
    gains = [_points(test["difference"]) for test in tests]
    axes.plot([0, *map(_percent, settings)], [0, *gains], marker="o", color="black")
    for setting, test in zip(settings, tests, strict=True):
        if test["interval"]:
            axes.plot([_percent(setting)] * 2, list(map(_points, test["interval"])), marker="_", color="black")


def _points(share: float | None) -> float:
    return float("nan") if share is None else 100 * share


def edge_figures(settings: dict[str, Setting]) -> dict[str, Figure]:
    """By file name, one figure over all settings, or none if no model was an EDU-AP."""
    if not (edu_aps := [setting for setting in settings.values() if "edges" in setting]):
        return {}
    figure = Figure(figsize=(10, 3), layout="constrained")
    for axes, (kind, title) in zip(figure.subplots(1, len(_TITLES)), _TITLES.items(), strict=True):
        for delta, (label, style) in _CURVES.items():
            if runs := [s["edges"][kind] for s in edu_aps if _delta(s["recipe"]) == delta]:
                counts = np.sum(runs, axis=0)
                density = counts * len(counts) / max(1, counts.sum())
                axes.stairs(density, np.linspace(0, 1, len(counts) + 1), label=label, linestyle=style, linewidth=1.5)
        axes.axvline(0.5, color="grey", linestyle=":", label="threshold")
        axes.set(title=title, xlabel="Probability of the edge", xlim=(0, 1))
    figure.axes[0].set_ylabel("Density")
    figure.axes[-1].legend()
    return {"edge-probabilities.png": figure}


def _delta(recipe: dict[str, Any]) -> str | None:
    """The penalty's form. A stored run may name none."""
    return recipe.get("delta", "printed") if recipe["beta"] < 1 else None
