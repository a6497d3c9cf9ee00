"""Evolves a car's setup, scoring each one by the pilot's laps in TORCS itself."""

import contextlib
import math
import queue
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from outbrake.bridges.torcs.event import Event
from outbrake.bridges.torcs.garage import FUEL, FUEL_PER_KM, Garage, Setup
from outbrake.bridges.torcs.genes import Genes
from outbrake.bridges.torcs.host import Host
from outbrake.bridges.torcs.orders import PILOT_MODULE, Orders
from outbrake.bridges.torcs.standings import Standing
from outbrake.bridges.torcs.stint import Stint, alone, practise, run_stint
from outbrake.core.errors import OutbrakeError
from outbrake.core.records import Floats
from outbrake.evolve.genetic import GeneticSettings, evolve

T = TypeVar("T")

POPULATION = 16
TRIAL_LAPS = 2  # one from the grid and one flying
FINALISTS, MOST_FINAL_LAPS = 5, 5
INVALID_LAP_COST = 0.04  # of a lap's time, were TORCS to count none of the laps
DAMAGE_COST = 2e-5  # of it, for each point
THIRSTIER = 1.1  # times the stock car's use of fuel, allowed for a setup not yet measured


@dataclass(frozen=True)
class Tuning:
    setup: Setup
    stock_lap_s: float | None  # best valid laps alone, before and after
    tuned_lap_s: float | None
    history_s: tuple[float, ...]  # the least cost after each generation
    trials: int


class Tuner:
    """Trials run side by side, each in a child process. How many does not change the result."""

    def __init__(self, event: Event, orders: Orders, jobs: int, time_limit_s: float | None) -> None:
        self._event, self._jobs, self._time_limit_s = alone(event), jobs, time_limit_s
        self._orders = orders.but(recording=False, fuel_laps=event.laps)
        self._garage = Garage(self._event.entrants[0].car)
        self._genes = Genes(self._garage)
        self._hosts: queue.SimpleQueue[Host] = queue.SimpleQueue()

    def run(
        self, generations: int, practice: int, seed: int, progress: Callable[[float], None]
    ) -> Tuning:
        # The hosts end first, so that an interrupted search does not wait for its trials.
        with ThreadPoolExecutor(self._jobs) as self._threads, contextlib.ExitStack() as hosts:
            for _ in range(self._jobs):
                self._hosts.put(hosts.enter_context(Host(PILOT_MODULE)))
            (stock,) = self._each(lambda host, setup: self._rehearse(host, setup, practice), [{}])
            setups, history = self._evolve(stock, generations, seed, progress)
            finals = self._each(lambda host, setup: self._final(host, setup, practice), setups)
        unchanged = {FUEL: self._garage.allowed[FUEL].stock}
        setup, best = min([(unchanged, stock), *finals], key=lambda final: _race_cost(final[1].own))
        trials = POPULATION * generations
        return Tuning(setup, stock.own.best_lap_s, best.own.best_lap_s, history, trials)

    def _each(self, work: Callable[[Host, Setup], T], setups: Sequence[Setup]) -> list[T]:
        def on_a_free_host(setup: Setup) -> T:
            host = self._hosts.get()
            try:
                return work(host, setup)
            finally:
                self._hosts.put(host)

        return list(self._threads.map(on_a_free_host, setups))

    def _evolve(
        self, stock: Stint, generations: int, seed: int, progress: Callable[[float], None]
    ) -> tuple[list[Setup], tuple[float, ...]]:
        genes, fuel = self._genes, {FUEL_PER_KM: max(THIRSTIER * stock.debrief.fuel_per_km, 1e-3)}
        # Trials are too short to feel for the grip, so they are told what the stock car found.
        orders = self._orders.but(lessons=stock.debrief.lessons)
        event = alone(self._event, laps=TRIAL_LAPS, burns_fuel=False)

        def cost(host: Host, setup: Setup) -> float:
            try:
                trial = run_stint(host, event, orders.but(setup=setup), self._time_limit_s)
            except OutbrakeError:
                if not host.is_running:
                    raise
                return math.inf  # a car that TORCS, or the pilot, cannot make sense of
            return _trial_cost(trial.own)

        def fitness(genomes: Floats) -> Floats:
            return np.array(self._each(cost, [genes.setup(genome) | fuel for genome in genomes]))

        settings = GeneticSettings(
            population=POPULATION, generations=generations, first_mutation=0.3, last_mutation=0.05
        )
        start = [genes.hunch, genes.hunch, genes.hunch, genes.stock]
        limits = np.zeros(len(genes.stock)), np.ones(len(genes.stock))
        found = evolve(fitness, *limits, settings, start=start, seed=seed, progress=progress)
        best = found.genomes[np.isfinite(found.costs)][:FINALISTS]
        history = tuple(cost for cost in found.history.tolist() if math.isfinite(cost))
        return [genes.setup(genome) | fuel for genome in best], history

    def _final(self, host: Host, setup: Setup, practice: int) -> tuple[Setup, Stint]:
        """Measures a setup's thirst, and then races it with no more fuel than that calls for."""
        thirst = self._rehearse(host, setup, 0).debrief.fuel_per_km
        setup = setup | {FUEL_PER_KM: round(max(thirst, 1e-3), 4)}
        return setup, self._rehearse(host, setup, practice)

    def _rehearse(self, host: Host, setup: Setup, practice: int) -> Stint:
        """The race as it will be run, but alone, and cut short if it is long."""
        orders, limit_s = self._orders.but(setup=setup), self._time_limit_s
        _, orders = practise(host, self._event, orders, practice, limit_s)
        event = alone(self._event, laps=min(self._event.laps, MOST_FINAL_LAPS))
        return run_stint(host, event, orders, limit_s)


def _trial_cost(own: Standing) -> float:
    return own.lap_times_s[-1] * _untidiness(own) if own.finished else math.inf


def _race_cost(own: Standing) -> float:
    return own.best_lap_s * _untidiness(own) if own.finished and own.best_lap_s else math.inf


def _untidiness(own: Standing) -> float:
    return 1 + INVALID_LAP_COST * own.valid_laps.count(False) / own.laps + DAMAGE_COST * own.damage
