"""A genetic algorithm on real numbers, for any fitness that scores a whole population at once.

Each generation, parents are picked by tournament from the best of the one before, crossed by
blending and mutated by steps that shrink over the run. The best also live on unchanged.

A fitness may also say what part of the cost each gene is to blame for, such as the time through
the corner that it shapes. Each gene's parents are then ranked by its own blame, so a genome that is
good in one place hands that on, however bad it is elsewhere.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from outbrake.core.errors import OutbrakeError
from outbrake.core.records import Floats
from outbrake.core.settings import Settings


class Scores(NamedTuple):
    """Lower is better, and NaN is worst."""

    costs: Floats  # by genome
    blame: Floats  # by [genome, gene]


Fitness = Callable[[Floats], Floats | Scores]  # takes [genome, gene]; may give just the costs


class GeneticSettings(Settings):
    population: int = Field(default=32, ge=4, le=100_000)  # genomes scored in each generation
    generations: int = Field(default=50, ge=1, le=100_000)
    parents: float = Field(default=0.4, gt=0, le=1)  # share of a generation that may breed
    tournament: int = Field(default=2, ge=1)  # more favours the very best, and loses variety sooner
    blending: float = Field(
        default=0.3, ge=0
    )  # of their distance, by which a child may pass its parents
    mutation_rate: float = Field(default=0.3, ge=0, le=1)  # chance for each gene
    first_mutation: float = Field(
        default=0.25, gt=0
    )  # standard deviation, as a share of the gene's range
    last_mutation: float = Field(default=0.02, gt=0)


@dataclass(frozen=True, eq=False)
class Evolution:
    genomes: Floats  # a population of the best that were ever scored, best first
    costs: Floats
    history: Floats  # the least cost so far, after each generation


def evolve(
    fitness: Fitness,
    low: ArrayLike,
    high: ArrayLike,
    settings: GeneticSettings | None = None,
    *,
    start: ArrayLike | None = None,
    seed: int = 1,
    progress: Callable[[float], None] = lambda fraction: None,
) -> Evolution:
    """Seek the genes between `low` and `high` that cost least.

    The first generation is the genomes in `start` and mutants of them, or else is random.
    """
    settings = settings or GeneticSettings()
    breeder = _Breeder(low, high, settings, np.random.default_rng(seed))
    children = parents = breeder.founders(start)
    elite, costs = children[:0], np.empty(0)
    breeding = max(2, round(settings.parents * settings.population))
    sizes = np.geomspace(settings.first_mutation, settings.last_mutation, settings.generations)
    history = []
    for generation, size in enumerate(sizes):
        if generation:
            children = breeder.children(parents, size)
        scores = _scored(fitness, children)
        elite, costs = np.vstack([elite, children]), np.append(costs, scores.costs)
        _, distinct = np.unique(elite, axis=0, return_index=True)
        best = distinct[np.lexsort((distinct, costs[distinct]))][: settings.population]
        elite, costs = elite[best], costs[best]
        ranks = scores.blame.argsort(axis=0, kind="stable")[:breeding]
        parents = np.take_along_axis(children, ranks, axis=0)
        history.append(costs[0])
        progress((generation + 1) / settings.generations)
    return Evolution(elite, costs, np.array(history))


def _scored(fitness: Fitness, genomes: Floats) -> Scores:
    answer = fitness(genomes.copy())
    costs = np.asarray(answer.costs if isinstance(answer, Scores) else answer, float)
    if costs.shape != genomes.shape[:1]:
        raise OutbrakeError(f"A fitness must give {len(genomes)} costs, not {costs.shape}.")
    blame = answer.blame if isinstance(answer, Scores) else costs[:, None]
    blame = np.broadcast_to(blame, genomes.shape)
    return Scores(*(np.where(np.isnan(values), np.inf, values) for values in (costs, blame)))


class _Breeder:
    def __init__(
        self,
        low: ArrayLike,
        high: ArrayLike,
        settings: GeneticSettings,
        random: np.random.Generator,
    ) -> None:
        self._low, self._high = np.broadcast_arrays(*np.atleast_1d(low, high))
        self._range = np.asarray(self._high - self._low, float)
        if self._range.ndim != 1 or not (np.isfinite(self._range) & (self._range >= 0)).all():
            raise OutbrakeError("Each gene needs finite limits, with low no greater than high.")
        self._settings, self._random = settings, random
        self._shape = settings.population, len(self._range)

    def founders(self, start: ArrayLike | None) -> Floats:
        if start is None:
            return np.asarray(self._low + self._range * self._random.random(self._shape))
        given = np.atleast_2d(np.asarray(start, float))[: self._shape[0]]
        if given.shape[1:] != self._shape[1:]:
            raise OutbrakeError(f"A starting genome needs {self._shape[1]} genes.")
        founders = self._mutated(np.resize(given, self._shape), self._settings.first_mutation)
        founders[: len(given)] = given.clip(self._low, self._high)
        return founders

    def children(self, parents: Floats, mutation: float) -> Floats:
        """`parents` are ranked, best first, in each column."""
        draws = 2, self._shape[0], self._settings.tournament
        mother, father = parents[self._random.integers(len(parents), size=draws).min(axis=2)]
        beyond = self._settings.blending
        share = self._random.uniform(-beyond, 1 + beyond, self._shape)
        children = self._mutated(mother + share * (father - mother), mutation)
        # Mutation nearly always spoils something, so the best genes are also tried as they are.
        children[0] = parents[: len(parents) // 2].mean(axis=0).clip(self._low, self._high)
        children[1] = parents[0]
        return children

    def _mutated(self, genomes: Floats, size: float) -> Floats:
        chosen = self._random.random(self._shape) < self._settings.mutation_rate
        steps = chosen * self._random.normal(0.0, size, self._shape) * self._range
        return np.asarray((genomes + steps).clip(self._low, self._high))
