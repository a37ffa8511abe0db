"""A study is its settings and seed. It runs in chunks, each with its own random stream."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from riskcore._checks import check_count, check_integer, check_real, check_seed, convert_to_float
from riskcore.typing import FloatArray

Draws = Mapping[str, NDArray[Any]]


class Estimate(NamedTuple):
    """A Monte Carlo estimate and its standard error."""

    value: FloatArray
    standard_error: FloatArray


def estimate(draws: ArrayLike) -> Estimate:
    """Estimate the mean of m independent draws, with the standard error s/√m.

    Parameters
    ----------
    draws : array_like, shape (m, ...)
        One replicate per row.

    Returns
    -------
    Estimate
        `value` and `standard_error`, which is NaN for a single draw.

    Examples
    --------
    >>> [float(each) for each in estimate([1, 3])]
    [2.0, 1.0]
    """
    values = convert_to_float("draws", draws)
    count = len(values)
    mean = values.sum(axis=0) / count  # `mean` and `std` cost twice as much on a small array
    deviations = values - mean
    # Rescale by a power of 2, so that the squares neither overflow nor underflow.
    exponent = np.frexp(np.abs(deviations).max(axis=0, initial=0))[1]
    variance = (np.ldexp(deviations, -exponent) ** 2).sum(axis=0) / (count - 1 or np.nan)
    return Estimate(mean, np.ldexp(np.sqrt(variance) / np.sqrt(count), exponent))


@dataclass(frozen=True)
class Result:
    """The output of a study.

    Attributes
    ----------
    study : Study
        The settings and seed that produced it.
    draws : mapping of str to ndarray
        Each named quantity, with one row per replicate.
    """

    study: Study
    draws: Draws

    @classmethod
    def from_chunks(cls, study: Study, chunks: Sequence[Draws]) -> Result:
        """Concatenate the outputs of `Study.run_chunk`."""
        draws = {name: np.concatenate([chunk[name] for chunk in chunks]) for name in chunks[0]}
        return cls(study, draws)

    @property
    def replicates(self) -> int:
        """The number of replicates, which is below the study's in a partial result."""
        return len(next(iter(self.draws.values())))

    def mean(self, name: str) -> Estimate:
        """Apply `estimate` to ``draws[name]``."""
        return estimate(self.draws[name])


@dataclass(frozen=True, kw_only=True)
class Study(ABC):
    """A seeded simulation. Subclasses add their settings as hashable fields and implement `draw`.

    Fields annotated as int or float, or tuples of them, are validated. An int field accepts a
    whole number of any type, such as 1e4.

    Parameters
    ----------
    replicates : int
        Number of replicates, at least 1.
    seed : int
        Seed of every random stream, at least 0.
    """

    replicates: int = 200
    seed: int = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "replicates", check_count("replicates", self.replicates, 1))
        object.__setattr__(self, "seed", check_seed(self.seed))
        for field in fields(self):
            name, value = field.name, getattr(self, field.name)
            if name == "seed" or value is None:
                continue
            if field.type is int:
                object.__setattr__(self, name, check_integer(name, value))
            elif field.type == tuple[int, ...]:
                object.__setattr__(self, name, tuple(check_integer(name, item) for item in value))
            elif field.type in (float, tuple[float, ...]):
                check_real(name, value)

    @abstractmethod
    def draw(self, rng: np.random.Generator, count: int) -> Draws:
        """Simulate `count` replicates. Every array has one row per replicate."""

    @property
    def chunk_size(self) -> int:
        """Replicates per chunk. It may depend on the settings, but never on the workers."""
        return 100

    @property
    def chunk_count(self) -> int:
        return -(-self.replicates // self.chunk_size)

    def run_chunk(self, index: int) -> Draws:
        """Simulate chunk `index` from its own random stream."""
        count = min(self.chunk_size, self.replicates - index * self.chunk_size)
        return self.draw(np.random.default_rng([self.seed, 1, index]), count)

    def run(self, executor: Executor | None = None) -> Result:
        """Run every chunk, in this thread or on `executor`. The result is the same either way."""
        mapper = executor.map if executor else map
        return Result.from_chunks(self, list(mapper(self.run_chunk, range(self.chunk_count))))
