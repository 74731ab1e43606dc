"""A run's output folder: its recipe, Trainer's checkpoints while it lasts, and then the model."""

import json
import re
import shutil
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from claimgraph.errors import ClaimgraphError
from claimgraph.files import visible_files, write_json, write_text
from claimgraph.text import read_text
from claimgraph.training.recipe import Recipe, load_recipe
from claimgraph.training.sources import changed_sources, digest

# Where a run happens, and where it goes. These may change between an interruption and the resumption.
PLACE_FIELDS = {"output_dir", "data_dir", "use_cpu", "push_to_hub", "hub_model_id", "hub_private_repo", "hub_strategy"}
_MARK = "# Written by `claimgraph train`. The hash of its essays: "
_SOURCE_LINE = re.compile(r"^# The hash of its (\w+): (\w+)", re.MULTILINE)


class RunFolder:
    """`sources` are the recipe's `source_digests`. A run is checked against those that it saved."""

    def __init__(self, recipe: Recipe, essays: object, sources: Mapping[str, str] | None = None) -> None:
        self.path = Path(recipe.output_dir)
        self._recipe = recipe
        self._header = _MARK + digest(essays) + "\n"
        self._sources = sources or {}
        self._recipe_file = self.path / "recipe.yaml"
        self._results_file = self.path / "results.json"

    def check(self) -> None:
        """Refuse a folder that holds anything but a run of this recipe on these essays."""
        if not self._has_begun():
            ours = [self._recipe_file] if self._saved().startswith(_MARK) else []
            if self.path.is_file() or visible_files(self.path) != ours:
                raise ClaimgraphError(f"{self.path} is not empty. Choose another --output_dir.")
            return
        before = load_recipe(self._recipe_file).model_dump(exclude=PLACE_FIELDS)
        changed = differences(before, self._recipe.model_dump(exclude=PLACE_FIELDS))
        changed = changed or changed_sources(dict(_SOURCE_LINE.findall(self._saved())), self._sources)
        if changed or not self._saved().startswith(self._header):
            raise ClaimgraphError(
                f"{self.path} holds another run ({changed or 'the essays have changed'}). Choose another --output_dir."
            )

    def begin(self) -> None:
        """Save the recipe, and delete broken checkpoints, which Trainer would keep in place of whole ones."""
        for checkpoint in reversed(self._checkpoints()):
            if _is_whole(checkpoint):
                break
            shutil.rmtree(checkpoint)
        sources = "".join(f"# The hash of its {field}: {value}\n" for field, value in self._sources.items())
        write_text(self._recipe_file, self._header + sources + self._recipe.to_yaml())

    def last_checkpoint(self, processes: int) -> Path | None:
        """The newest whole checkpoint. One from another number of processes is refused, as its steps differ."""
        checkpoint = next(filter(_is_whole, reversed(self._checkpoints())), None)
        if checkpoint and not (checkpoint / "optimizer.pt").exists():
            raise ClaimgraphError(
                f"{checkpoint} holds no optimiser, so the run cannot go on as it began. Choose another --output_dir, "
                "and to start from those weights, give that folder as --init_from."
            )
        if checkpoint and (before := len(list(checkpoint.glob("rng_state*.pth")))) not in (0, processes):
            raise ClaimgraphError(
                f"{checkpoint} holds the state of {before} processes, and now there are {processes}. Resume with as "
                "many as before, in a folder that all machines share, or choose another --output_dir."
            )
        return checkpoint

    def results(self) -> dict[str, Any] | None:
        """The run's results, or None until it has finished."""
        return json.loads(self._results_file.read_bytes()) if self._results_file.exists() else None

    def finish(self, results: dict[str, Any]) -> None:
        write_json(self._results_file, results)

    def remove_checkpoints(self) -> None:
        """Delete Trainer's checkpoints. They hold pickles, and a finished folder may be published."""
        for checkpoint in self._checkpoints():
            shutil.rmtree(checkpoint)

    def _saved(self) -> str:
        return read_text(self._recipe_file) if self._recipe_file.is_file() else ""

    def _has_begun(self) -> bool:
        return self._saved().startswith(_MARK) and bool(self._checkpoints() or self._results_file.exists())

    def _checkpoints(self) -> list[Path]:
        numbered = [path for path in self.path.glob("checkpoint-*") if path.name.split("-", 1)[1].isdigit()]
        return sorted(numbered, key=lambda path: int(path.name.split("-", 1)[1]))


def begun_recipe(recipe: Recipe) -> dict[str, Any]:
    """The fields of the run in the recipe's folder; nothing unless one has saved a checkpoint or finished there."""
    folder = RunFolder(recipe, None)
    return load_recipe(folder._recipe_file).model_dump() if folder._has_begun() else {}


def _is_whole(checkpoint: Path) -> bool:
    """Whether a checkpoint can be resumed. A kill may cut Trainer's state, and a power cut any file."""
    try:
        json.loads((checkpoint / "trainer_state.json").read_bytes())
        safe_open(checkpoint / "model.safetensors", "numpy")
    except (OSError, ValueError, SafetensorError):
        return False
    return all(zipfile.is_zipfile(path) for path in checkpoint.glob("*.pt*"))


def differences(saved: dict[str, Any], current: dict[str, Any]) -> str:
    names = [name for name in {**saved, **current} if saved.get(name) != current.get(name)]
    return ", ".join(f"{name} was {saved.get(name)}, and is now {current.get(name)}" for name in names)
