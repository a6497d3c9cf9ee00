import dataclasses

import numpy as np
import pytest

import outbrake
from outbrake.core.errors import OutbrakeError
from outbrake.line.blend import short_or_smooth
from outbrake.line.edges import Edges
from outbrake.race.lines import raced_line
from outbrake.race.session import Preparation
from outbrake.tuning.line_genes import segment_blends
from outbrake.tuning.stretches import MAX_SEGMENTS, segments_of
from outbrake.tuning.trials import Day, ProvingGround, driven_lap_s

CAR = outbrake.load_car("gt")


def prepared_for(track, choice):
    return Preparation(track, CAR, lanes=False, line=raced_line(track, CAR, choice))


@pytest.fixture(scope="module")
def track():
    return outbrake.load_track("corkwood")


@pytest.fixture(scope="module")
def genes(track):
    return segment_blends(Edges(track, outbrake.load_envelope(CAR), 0.0))


def test_trials_side_by_side_match_races_on_each_line(track):
    methods = "min-time", "apex", "shortest"
    ready = [prepared_for(track, method) for method in methods]
    outcome = ProvingGround(ready[0]).drive([one.known.plan for one in ready], [Day()])
    races = [outbrake.run_race(track, cars=1, laps=2, line=m, record=False) for m in methods]
    raced_s = [race.results[0].lap_times_s[-1] for race in races]
    assert outcome.lap_s[:, 0] == pytest.approx(raced_s, abs=0.1)
    assert raced_s[0] < raced_s[1] - 0.3 < raced_s[2] - 0.6
    assert outcome.split_s.sum(axis=2) == pytest.approx(outcome.lap_s)


def test_the_day_matters(track):
    prepared = prepared_for(track, "min-time")
    days = [Day(grip=1.01), Day(), Day(pace=0.99)]
    assert (np.diff(ProvingGround(prepared).drive([prepared.known.plan], days).lap_s) > 0).all()
    assert len({driven_lap_s(prepared, [seed]) for seed in range(4)}) == 4


def test_a_line_that_throws_the_car_off_does_not_count(track):
    line = outbrake.find_line(track)
    reckless = dataclasses.replace(line, trust=np.full(len(line.speed_mps), 1.5))
    assert driven_lap_s(prepared_for(track, line)) is not None
    assert driven_lap_s(prepared_for(track, reckless)) is None


@pytest.mark.parametrize(("method", "rival"), [("genetic", "blend"), ("refined", "min-time")])
@pytest.mark.parametrize("name", ["corkwood", "pinecrest"])
def test_a_search_beats_its_starting_line_on_days_that_it_never_saw(name, method, rival):
    track = outbrake.load_track(name)
    line = outbrake.find_line(track, CAR, method, generations=8)
    found_s, rival_s = (driven_lap_s(prepared_for(track, choice)) for choice in (line, rival))
    assert found_s < rival_s - 0.02
    edges = Edges(track, outbrake.load_envelope(CAR), 0.0)
    left, right = (np.interp(line.path.track_s_m, edges.s, side) for side in edges.offsets)
    room_m = np.minimum(left - line.path.offset_m, line.path.offset_m - right)
    assert room_m.min() > CAR.body.width_m / 2


def test_the_seed_decides_the_line_and_the_threads_do_not(inputs):
    first, again, other = (
        outbrake.find_line(inputs / "oval.csv", CAR, "refined", generations=3, **options)
        for options in ({"threads": 1}, {"threads": 3}, {"seed": 2})
    )
    assert first.trust.tobytes() == again.trust.tobytes() != other.trust.tobytes()
    assert first.path.x_m.tobytes() == again.path.x_m.tobytes()


@pytest.mark.parametrize("seed", range(8))
def test_any_genes_give_a_smooth_line_on_the_road(track, genes, seed):
    edges = Edges(track, outbrake.load_envelope(CAR), 0.0)
    curve, _ = genes.express(np.random.default_rng(seed).uniform(genes.low, genes.high))
    assert edges.room(curve).clear_m.min() > -0.15
    shortest, _ = genes.express(genes.high)
    jumps = [np.abs(np.diff(edges.path(one).curvature)).max() for one in (curve, shortest)]
    assert jumps[0] < 1.1 * jumps[1]


def test_segments_end_where_the_two_lines_cross(track):
    blender = short_or_smooth(Edges(track, outbrake.load_envelope(CAR), 0.0))
    segment, apart_m = segments_of(blender), blender.apart_m()
    for index in range(segment.max() + 1):
        inside = apart_m[segment == index]
        assert inside.min() > -0.3 or inside.max() < 0.3
    assert apart_m.min() < -3 and apart_m.max() > 3


@pytest.mark.real_data
def test_a_circuit_of_many_crossings_still_has_few_genes(shared):
    track = outbrake.load_track(shared / "data" / "tum-tracks" / "Spa.csv")
    assert len(segment_blends(Edges(track, outbrake.load_envelope(CAR), 0.0)).low) == MAX_SEGMENTS


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"car": "point-mass"}, "whole car"),
        ({"generations": 0}, "generations"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_searches_are_refused(track, options, message):
    with pytest.raises(OutbrakeError, match=message):
        outbrake.find_line(track, method="genetic", **options)
