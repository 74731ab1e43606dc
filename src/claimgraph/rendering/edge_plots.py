"""The probabilities that EDU-AP gives edges, with and without the δ penalty, as in its paper's figure 4."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from claimgraph.files import replacing

_TITLES = {"related": "Gold relations", "reverse": "Their reverse", "unrelated": "Unrelated components"}
_CURVES = {False: ("without δ", "--"), True: ("with δ", "-")}


def draw_edge_plots(summary: dict[str, Any], folder: Path) -> list[Path]:
    """One figure over all settings; none if no model was an EDU-AP."""
    settings = [setting for setting in summary["settings"].values() if "edges" in setting]
    if not settings:
        return []
    figure = Figure(figsize=(10, 3), layout="constrained")
    for axes, (kind, title) in zip(figure.subplots(1, len(_TITLES)), _TITLES.items(), strict=True):
        for has_delta, (label, style) in _CURVES.items():
            if runs := [s["edges"][kind] for s in settings if (s["recipe"]["beta"] < 1) == has_delta]:
                counts = np.sum(runs, axis=0)
                density = counts * len(counts) / max(1, counts.sum())
                axes.stairs(density, np.linspace(0, 1, len(counts) + 1), label=label, linestyle=style, linewidth=1.5)
        axes.axvline(0.5, color="grey", linestyle=":", label="threshold")
        axes.set(title=title, xlabel="Probability of the edge", xlim=(0, 1))
    figure.axes[0].set_ylabel("Density")
    figure.axes[-1].legend()
    with replacing(folder / "edge-probabilities.png") as temporary:
        figure.savefig(temporary, dpi=90)
    return [folder / "edge-probabilities.png"]
