import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from outbrake.core.errors import OutbrakeError
from outbrake.evolve.genetic import GeneticSettings, Scores, evolve


def bowl(genomes):
    return ((genomes - 0.3) ** 2).sum(axis=1)


def test_it_finds_the_best_of_many_hollows():
    """Rastrigin's function has 121 local minima here, and its least is 0 at the origin."""

    def rastrigin(genomes):
        return (genomes**2 + 10 - 10 * np.cos(2 * np.pi * genomes)).sum(axis=1)

    found = evolve(rastrigin, [-5, -5], 5.5, GeneticSettings(population=64, generations=80))
    assert found.genomes[0] == pytest.approx([0, 0], abs=0.01)


@given(st.integers(0, 10**6), st.integers(1, 12), st.integers(4, 20))
def test_genes_keep_their_limits_and_the_result_is_the_best_ever_scored(seed, genes, population):
    low = np.random.default_rng(seed).uniform(-1, 1, genes)
    seen = []

    def fitness(genomes):
        seen.append(genomes)
        return bowl(genomes)

    settings = GeneticSettings(population=population, generations=6)
    found = evolve(fitness, low, low + 0.5, settings, seed=seed)
    scored = np.concatenate(seen)
    assert len(scored) == 6 * population
    assert (scored >= low).all() and (scored <= low + 0.5).all()
    assert found.costs[0] == found.history[-1] == bowl(scored).min()
    assert found.costs == pytest.approx(bowl(found.genomes))
    assert (np.diff(found.costs) >= 0).all() and (np.diff(found.history) <= 0).all()


def test_blame_solves_many_genes_as_quickly_as_one():
    def blamed(genomes):
        return Scores(bowl(genomes), (genomes - 0.3) ** 2)

    settings = GeneticSettings(population=16, generations=15)
    plain, guided = (evolve(f, np.zeros(60), 1, settings).costs[0] for f in (bowl, blamed))
    assert guided < 1e-3 < 0.1 < plain


def test_a_starting_genome_is_never_lost():
    def needle(genomes):
        return (genomes != 0.25).any(axis=1)

    assert (evolve(needle, np.zeros(9), 1, start=np.full(9, 0.25)).genomes[0] == 0.25).all()


def test_a_failed_trial_is_the_worst():
    found = evolve(lambda x: np.where(x[:, 0] < 0.5, np.nan, x[:, 0]), 0, 1)
    assert found.genomes[0, 0] == pytest.approx(0.5, abs=0.01)


def test_the_seed_decides_the_result():
    first, again, other = (evolve(bowl, [0, 0], 1, seed=seed).genomes for seed in (1, 1, 2))
    assert first.tobytes() == again.tobytes() != other.tobytes()


@pytest.mark.parametrize(
    ("fitness", "high", "start", "message"),
    [
        (bowl, -1, None, "limits"),
        (bowl, np.inf, None, "limits"),
        (bowl, 1, [0.5], "2 genes"),
        (lambda genomes: genomes, 1, None, "32 costs"),
    ],
)
def test_mistakes_are_explained(fitness, high, start, message):
    with pytest.raises(OutbrakeError, match=message):
        evolve(fitness, [0, 0], high, start=start)
