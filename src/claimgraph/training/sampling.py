"""Order an epoch so that a step's essays are alike in length, and no process waits long for another."""

from collections.abc import Iterator

import numpy as np
from torch.utils.data import Sampler

from claimgraph.training.augmentation import TrainingSet

_STEPS_SORTED = 32  # sorting the whole epoch would put the same essays together every time


class LengthSampler(Sampler[int]):
    """Trainer's own fixes the lengths once, but the extra essays change with each epoch.

    `batch_size` is one process's. The order depends on the seed and the epoch alone.
    """

    def __init__(self, train: TrainingSet, batch_size: int, processes: int) -> None:
        self._train, self._processes, self._per_step = train, processes, batch_size * processes

    def __len__(self) -> int:
        return len(self._train)

    def __iter__(self) -> Iterator[int]:
        generator = np.random.default_rng([self._train.recipe.seed, int(self._train.epoch)])
        shuffled = generator.permutation(len(self)).tolist()
        whole = len(shuffled) - len(shuffled) % self._per_step
        for block in _cut(shuffled[:whole], self._per_step * _STEPS_SORTED):
            steps = _cut(sorted(block, key=self._words), self._per_step)
            for step in generator.permutation(steps):
                yield from self._dealt(step)
        yield from shuffled[whole:]

    def _dealt(self, step: np.ndarray) -> list[int]:
        """Each process's batch in turn. The essays are dealt back and forth, so that none gets all the longer ones."""
        rounds = step.reshape(-1, self._processes)
        rounds[1::2] = rounds[1::2, ::-1]
        return rounds.T.ravel().tolist()

    def _words(self, index: int) -> int:
        return len(self._train.unvaried(index).document.words)


def _cut(indices: list[int], size: int) -> list[list[int]]:
    return [indices[start : start + size] for start in range(0, len(indices), size)]
