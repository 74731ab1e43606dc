"""An experiment's results as data: each finished run's counts, which hold no text, and the scores and paired tests."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from claimgraph.dataset_script.corpora import CORPORA
from claimgraph.dataset_script.dataset_script import load_split
from claimgraph.errors import ClaimgraphError
from claimgraph.evaluate_metric.counts import Tally, added, as_array, classes_of, paired_test
from claimgraph.evaluate_metric.scoring import Scorer
from claimgraph.experiments.plan import Plan, Run
from claimgraph.files import write_text
from claimgraph.training.recipe import Recipe
from claimgraph.training.run_folder import PLACE_FIELDS, differences
from claimgraph.training.sources import changed_sources, digest, labelled_texts, source_digests

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Record:
    """A finished run. `plain` holds the counts of each of `essays`, and `shuffled` those with `shuffled_probe`."""

    recipe: dict[str, Any]
    scoring: dict[str, Any]
    training: dict[str, Any]
    essays: list[str]
    plain: list[Tally]
    shuffled: list[Tally]
    edges: dict[str, list[int]] = field(default_factory=dict)  # EDU-AP's `edge_histograms`
    sources: dict[str, str] = field(default_factory=dict)  # what `sources_of` gave

    def write(self, path: Path) -> None:
        counts = {"plain": _by_class(self.plain), "shuffled": _by_class(self.shuffled)}
        data = {"format_version": FORMAT_VERSION, **vars(self), **counts}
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


def finished_runs(plan: Plan) -> dict[Run, Record]:
    """The stored records of the plan's runs. One that was made with other settings is an error."""
    records = {run: Record.read(plan.record_path(run)) for run in plan.runs() if plan.record_path(run).exists()}
    now = {name: sources_of(plan.recipes[name]) for name in {run.setting for run in records if records[run].sources}}
    for run, record in records.items():
        # A field that is newer than the record takes its default, which must keep the earlier behaviour.
        saved = Recipe(**record.recipe, output_dir="").model_dump(exclude=PLACE_FIELDS) | record.scoring
        changed = differences(saved, plan.recipe_of(run).model_dump(exclude=PLACE_FIELDS) | plan.scoring)
        if changed := changed or changed_sources(record.sources, now.get(run.setting, {})):
            raise ClaimgraphError(
                f"{plan.record_path(run)} is a run with other settings ({changed}). "
                "Choose another --output_dir, or delete that file."
            )
    return records


def sources_of(recipe: Recipe) -> dict[str, str]:
    """The recipe's `source_digests`, and a hash of its corpus if that is the user's own, which they may edit."""
    extra = {name: load_split(name, "train", recipe.data_dir) for name in recipe.extra_corpora}
    digests = source_digests(recipe, extra)
    if recipe.corpus not in CORPORA:
        with suppress(ClaimgraphError):  # a report does not need it
            digests["corpus"] = digest(labelled_texts(load_split(recipe.corpus, "all", recipe.data_dir)))
    return digests


def _by_class(tallies: list[Tally]) -> dict[str, dict[str, list]]:
    """The stored form: for each measure and class, one [tp, fp, fn] per essay."""
    return {
        measure: {name: as_array(tallies, measure, [name])[:, 0].tolist() for name in classes_of(tallies, measure)}
        for measure in (tallies[0] if tallies else [])
    }


def _by_essay(columns: dict[str, dict[str, list]], size: int) -> list[Tally]:
    return [
        {measure: {name: rows[essay] for name, rows in classes.items()} for measure, classes in columns.items()}
        for essay in range(size if columns else 0)
    ]


def summarise(plan: Plan, records: Mapping[Run, Record]) -> dict[str, Any]:
    """What results.json holds."""
    design = plan.design
    finished = {run: records[run] for run in plan.runs() if run in records}
    started = [name for name in plan.recipes if any(run.setting == name for run in finished)]
    return {
        "format_version": FORMAT_VERSION,
        **design.model_dump(
            include={"protocol", "decoding", "folds", "only_folds", "split", "seeds", "shuffled_probe"}
        ),
        **({"fold_test_split": True} if design.fold_test_split else {}),
        "measures": design.measures or Scorer(design.protocol).measures(),
        "statistic": design.statistic,
        "planned_runs": len(plan.runs()),
        "finished_runs": len(finished),
        "settings": {name: _setting(plan, name, finished) for name in started},
    }


def _setting(plan: Plan, name: str, records: Mapping[Run, Record]) -> dict[str, Any]:
    scorer = Scorer(plan.design.protocol)
    own = {run: record for run, record in records.items() if run.setting == name}
    result: dict[str, Any] = {
        "recipe": {field: value for field, value in next(iter(own.values())).recipe.items() if field != "seed"},
        "scores": scorer.summarise(_per_essay(own.values(), "plain"), intervals=True),
        "runs": [
            {
                "fold": run.fold,
                "seed": run.seed,
                "kept_epoch": (record.training["kept"] or {}).get("epoch"),
                "scores": _headlines(scorer.summarise(record.plain), plan.design.statistic),
            }
            for run, record in own.items()
        ],
    }
    if edges := [record.edges for record in own.values() if record.edges]:
        result["edges"] = {kind: np.sum([run[kind] for run in edges], axis=0).tolist() for kind in edges[0]}
    baseline = plan.design.baseline_of(name) or ""
    pairs = [(own[run], records[other]) for run in own if (other := run._replace(setting=baseline)) in records]
    if pairs:
        result |= {"baseline": baseline, "versus_baseline": _compared(scorer, pairs, "plain", "plain")}
    if plan.design.shuffled_probe:
        same_runs = [(record, record) for record in own.values()]
        result["shuffled_versus_plain"] = _compared(scorer, same_runs, "shuffled", "plain")
        if pairs:
            result["shuffled_versus_baseline"] = _compared(scorer, pairs, "shuffled", "shuffled")
    return result


def _per_essay(records: Iterable[Record], side: str) -> list[Tally]:
    """Each essay's plain or shuffled counts, added over seeds, so that the bootstrap draws the essay as one."""
    tallies = defaultdict(list)
    for record in records:
        for essay, tally in zip(record.essays, getattr(record, side), strict=True):
            tallies[essay].append(tally)
    return [added(tallies[essay]) for essay in sorted(tallies)]


def _compared(scorer: Scorer, pairs: list[tuple[Record, Record]], our_side: str, their_side: str) -> dict[str, Any]:
    """The paired test on all runs together, and under `by_run` the difference in each, which shows training's noise."""
    ours = _per_essay((record for record, _ in pairs), our_side)
    theirs = _per_essay((record for _, record in pairs), their_side)
    runs = [(scorer.summarise(getattr(a, our_side)), scorer.summarise(getattr(b, their_side))) for a, b in pairs]
    tests = {measure: paired_test(ours, theirs, measure) for measure in ours[0]}
    for measure, statistic in product(tests, ("f1", "macro_f1")):
        values = [(a[measure][statistic], b[measure][statistic]) for a, b in runs]
        tests[measure][statistic]["by_run"] = [a - b for a, b in values if None not in (a, b)]
    return {"documents": len(ours), **tests}


def _headlines(scores: dict[str, Any], statistic: str) -> dict[str, float | None]:
    return {measure: entry[statistic] for measure, entry in scores.items() if isinstance(entry, dict)}
