"""Evolves a line by having the real driver lap it in the real simulator."""

import time
from collections.abc import Callable

import numpy as np
from pydantic import Field

from outbrake.car.limits import envelope_of
from outbrake.car.spec import Car
from outbrake.core.errors import OutbrakeError
from outbrake.core.records import Floats
from outbrake.core.settings import Settings, validated
from outbrake.driver.plan import Plan, own_terms, plan_along, ways_for
from outbrake.evolve.genetic import GeneticSettings, Scores, evolve
from outbrake.line.edges import Edges
from outbrake.line.model import Line
from outbrake.line.nudge import onto_road
from outbrake.line.solve import line_along
from outbrake.race.session import Preparation
from outbrake.track.model import Track
from outbrake.tuning.line_genes import LineGenes, corner_changes, segment_blends
from outbrake.tuning.trials import GRIP_SPREAD, Day, Outcome, ProvingGround

SEARCHES: dict[str, Callable[[Edges], LineGenes]] = {
    "genetic": segment_blends,
    "refined": corner_changes,
}
GENERATIONS = 20
BREEDING = GeneticSettings(population=16, mutation_rate=0.5, last_mutation=0.05)
HARD_DAY = Day(grip=1 - GRIP_SPREAD)  # a line that survives this is unlikely to fail on another
FINALISTS = 3
FINAL_DAYS = 4
DAY_STREAM = 1  # keeps the days that a search draws apart from those of any plain seed
LONGEST_TRACK_M = 30_000.0

OVERHANG_ALLOWED = 0.3  # car widths; at 0.5 the car has left the road
OVERHANG_COST_S = 2.0  # for each car width beyond that, in each split
DAMAGE_COST_S = 100.0  # for a wrecked car
UNFINISHED_COST_S = 100.0  # for each split


class SearchSettings(Settings):
    seed: int = Field(ge=0, lt=2**63)
    generations: int = Field(ge=1, le=1000)
    threads: int | None = Field(ge=1, le=1024)
    margin_m: float = Field(ge=0)


def search_settings(
    seed: int, generations: int | None, threads: int | None, margin_m: float
) -> SearchSettings:
    generations = GENERATIONS if generations is None else generations
    chosen = {"seed": seed, "generations": generations, "threads": threads, "margin_m": margin_m}
    return validated(SearchSettings, chosen, "The search")


def search_line(
    track: Track,
    car: Car,
    method: str,
    *,
    margin_m: float = 0.0,
    seed: int = 1,
    generations: int | None = None,
    threads: int | None = None,
    progress: Callable[[float], None] = lambda fraction: None,
) -> Line:
    """The line of one of the `SEARCHES` that is driven fastest without leaving the road."""
    started = time.perf_counter()
    settings = search_settings(seed, generations, threads, margin_m)
    if track.length_m > LONGEST_TRACK_M:
        raise OutbrakeError(
            f"{track.name}: is over the limit of {LONGEST_TRACK_M / 1000:.0f} km for a search in "
            "the simulator. Use the method min-time."
        )
    search = _Search(track, car, method, settings)
    genes = search.genes
    breeding = BREEDING.model_copy(update={"generations": settings.generations})
    found = evolve(
        search.scores,
        genes.low,
        genes.high,
        breeding,
        start=genes.start,
        seed=seed,
        progress=progress,
    )
    line = search.winner(np.vstack([found.genomes[:FINALISTS], genes.start[0]]))
    return line_along(method, line.path, search.ground.prepared.envelope, started, line.trust)


class _Search:
    def __init__(self, track: Track, car: Car, method: str, settings: SearchSettings) -> None:
        road, wary, own_margin_m = own_terms(track, envelope_of(car))
        self._edges = Edges(road, wary, max(own_margin_m, settings.margin_m))
        self._seed = settings.seed
        self.genes = SEARCHES[method](self._edges)
        first = line_along(method, self._line(self.genes.start[0]).path, wary, time.perf_counter())
        prepared = Preparation(track, car, lanes=False, line=first)
        self.ground = ProvingGround(prepared, settings.threads)
        middles_m = (np.arange(self.ground.splits) + 0.5) * track.length_m / self.ground.splits
        knots = np.searchsorted(self.genes.s_m, middles_m).clip(0, len(self.genes.s_m) - 1)
        self._blamed = self.genes.blamed[:, knots]

    def scores(self, genomes: Floats) -> Scores:
        plans = self.ground.each(lambda genome: self._plan(self._line(genome)), genomes)
        costs = _costs(self.ground.drive(plans, [HARD_DAY]))[:, 0]
        return Scores(costs.sum(axis=1), np.einsum("ns,gs->ng", costs, self._blamed))

    def winner(self, genomes: Floats) -> Line:
        """The best of a few lines over several days, among those that stay on the road."""
        lines = self.ground.each(lambda genome: self._line(genome, exact=True), genomes)
        random = np.random.default_rng([DAY_STREAM, self._seed, DAY_STREAM])
        days = [Day.drawn(random) for _ in range(FINAL_DAYS)]
        outcome = self.ground.drive(self.ground.each(self._plan, lines), days)
        costs = np.where(outcome.on_road.all(axis=1), _costs(outcome).sum(axis=(1, 2)), np.inf)
        if np.isinf(costs).all():
            prepared = self.ground.prepared
            raise OutbrakeError(
                f"{prepared.track.name}: the {prepared.car.name} leaves the road on every line "
                "that the search found. Give it more generations or margin, or choose another car."
            )
        return lines[costs.argmin()]

    def _line(self, genome: Floats, exact: bool = False) -> Line:
        """A mixture of legal lines can be a little over an edge, which `exact` puts right."""
        curve, trust = self.genes.express(genome)
        path = self._edges.path(onto_road(self._edges, curve) if exact else curve)
        if trust is not None:
            trust = np.interp(path.track_s_m, self.genes.s_m, trust)
        return Line("trial", path, np.empty(0), np.nan, 0.0, trust)  # drivers plan their own speeds

    def _plan(self, line: Line) -> Plan:
        track, envelope = self.ground.prepared.track, self.ground.prepared.envelope
        return plan_along(ways_for(track, envelope, lanes=False, line=line), envelope)


def _costs(outcome: Outcome) -> Floats:
    """Seconds by [plan, day, split], with penalties."""
    overhang = np.maximum(outcome.overhang - OVERHANG_ALLOWED, 0.0)
    costs = outcome.split_s + OVERHANG_COST_S * overhang + DAMAGE_COST_S * outcome.damage
    return np.nan_to_num(costs, nan=UNFINISHED_COST_S)
