import numpy as np
import pytest

from outbrake import World, load_car, load_track, run_race
from outbrake.core.records import new_table
from outbrake.core.signals import Controls
from outbrake.race.session import Preparation, Session


@pytest.fixture(scope="module")
def prepared(inputs):
    return Preparation(load_track(inputs / "oval.csv"), load_car())


def state_bytes(world):
    fields = "speed", "side_speed", "yaw_rate", "fuel", "damage", "rear_left.temperature"
    poses = world.state.poses
    columns = [*map(world.get, fields), poses["x"], poses["y"], poses["forward_x"]]
    return b"".join(column.tobytes() for column in columns)


def test_recorded_controls_alone_reproduce_a_race_exactly(prepared):
    raced, replayed = (
        Session(prepared, World(prepared.track, [prepared.car] * 12), laps=10) for _ in range(2)
    )
    raced.seats.techniques["pace"] = np.linspace(0.7, 1.0, 12)
    raced.seats.techniques["following_time"][0, -3:] = -1  # so that there is contact to reproduce
    tape = new_table(Controls, 60 * 50, 12)
    raced.run(60, tape=tape)
    assert raced.seats.progress["laps_done"].min() >= 1
    assert raced.world.get("damage").any()

    for controls in tape:
        replayed.world.controls[0] = controls
        replayed.world.step()
    assert state_bytes(replayed.world) == state_bytes(raced.world)


def test_one_seed_gives_the_same_bytes_on_one_and_two_threads(prepared):
    outcomes = []
    for threads in 1, 2:
        world = World(prepared.track, [prepared.car] * 5, worlds=27, threads=threads)
        session = Session(prepared, world, laps=2, seed=4)
        session.seats.techniques["pace"] = np.random.default_rng(4).uniform(0.8, 1.1, (27, 5))
        session.run(120)
        assert len(np.unique(session.lap_times_s)) > 200
        outcomes.append(state_bytes(world) + session.lap_times_s.tobytes())
    assert outcomes[0] == outcomes[1]


def test_a_seed_fixes_the_race(inputs):
    first, again, other = (
        run_race(inputs / "oval.csv", cars=6, seed=seed, threads=threads)
        for seed, threads in ((3, 1), (3, 2), (4, 1))
    )
    assert first.frames.tobytes() == again.frames.tobytes()
    assert first.results == again.results != other.results


def test_halving_the_physics_step_hardly_moves_a_lap():
    prepared = Preparation(load_track("corkwood"), load_car(), lanes=False)
    laps = []
    for substeps in 4, 8:
        session = Session(prepared, World(prepared.track, [prepared.car], substeps=substeps), 2)
        session.run(400)
        laps.append(session.lap_times_s[0, 0])
    assert laps[0] == pytest.approx(laps[1], rel=0.005)
