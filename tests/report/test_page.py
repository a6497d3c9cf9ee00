"""The replay page, in Chromium."""

import dataclasses

import numpy as np
import pytest
from shapely import LinearRing, Point

from outbrake.race.run import run_race
from outbrake.report.packing import codings

PHONE = (390, 780)
HOSTILE_NAME = (
    "</script><!--<script><img src=x onerror=alert(1)> &amp; \"'`${x}\\ \u2028 Nürburg 鈴鹿"
)


def settle(page):
    page.evaluate(
        "async () => { for (const _ of [1, 2]) await new Promise(requestAnimationFrame) }"
    )


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    settle(page)


def tower(page):
    """The text of each row, from the top of the screen down."""
    return page.evaluate("""() => [...document.querySelectorAll(".row")]
        .sort((a, b) => a.getBoundingClientRect().top - b.getBoundingClientRect().top)
        .map((row) => [...row.children].map((cell) => [cell.className, cell.textContent]))
        .map(Object.fromEntries)
    """)


def seconds(clock):
    minutes, _, rest = clock.rpartition(":")
    return 60 * int(minutes or 0) + float(rest)


def on_screen(page, x, y):
    return page.evaluate("([x, y]) => replay.view.toScreen(x, y)", [float(x), float(y)])


def pixel_at(page, x, y):
    return page.evaluate(
        "([x, y]) => [...replay.scene.context.getImageData(x, y, 1, 1).data.slice(0, 3)]",
        on_screen(page, x, y),
    )


def bonnet(result, frame, car):
    """A spot of plain paint, between the stripes and the wing."""
    state, size = result.frames[frame, car.car - 1], result.results[0]
    offset = (0.3 * size.length_m + 0.2j * size.width_m) * np.exp(1j * state["heading"])
    return state["x"] + offset.real, state["y"] + offset.imag


def assert_painted(page, result, frame, car):
    colour = list(bytes.fromhex(car.colour[1:]))
    assert pixel_at(page, *bonnet(result, frame, car)) == pytest.approx(colour, abs=30)


def test_every_channel_decodes_to_within_half_a_step(watch, race):
    page = watch(race)
    for name, coding in codings(race.results[0].length_m).items():
        steps = page.evaluate("(name) => replay.recording.channels[name].steps.join()", name)
        decoded = np.array(steps.split(","), float).reshape(len(race.results), -1).T * coding.step
        error = decoded - race.frames[name]
        if name == "heading":
            error = np.angle(np.exp(1j * error))
        assert np.abs(error).max() <= 0.501 * coding.step, name


def test_extreme_and_missing_values_leave_their_neighbours_intact(watch, race):
    frames = race.frames[:4].copy()
    frames["x"][:, 0] = [-4e6, 4e6, -4e6, 1.0]
    frames["target_speed"][:, 0] = [np.inf, 12.5, np.nan, -12.5]
    page = watch(dataclasses.replace(race, frames=frames))
    read = "(name) => [0, 1, 2, 3].map((frame) => replay.recording.value(name, 0, frame))"
    assert page.evaluate(read, "x") == pytest.approx([-4e6, 4e6, -4e6, 1.0], abs=0.01)
    assert page.evaluate(read, "target_speed") == pytest.approx([0, 12.5, 0, -12.5])


def test_cars_are_drawn_and_measured_as_recorded(watch, race):
    page = watch(race)
    for car, camera in zip(race.results, ["follow", "chase"] * 3, strict=True):
        page.evaluate("(link) => replay.open(link)", f"t=41&car={car.car}&camera={camera}")
        assert_painted(page, race, 410, car)
        state = race.frames[410, car.car - 1]
        assert float(page.text_content("#speed")) == pytest.approx(3.6 * state["speed"], abs=0.6)
        assert page.text_content("#gear") == str(state["gear"])
        assert page.text_content("#driver-name") == car.driver


def test_motion_between_frames_is_smooth(watch, race):
    states = watch(race).evaluate("""() => Array.from({length: 3000}, (_, i) => {
        const {x, y, heading} = replay.recording.state(0, 10 + i / 50);
        return [x, y, heading];
    })""")
    x, y, heading = np.array(states).T
    accelerations = np.hypot(np.diff(x, 2), np.diff(y, 2)) * 50**2
    assert np.percentile(accelerations, 95) < 30  # straight joins between frames give about 70
    assert np.abs(np.angle(np.exp(1j * np.diff(heading)))).max() < 0.1


def test_tower_goes_from_the_grid_to_the_result(watch, race):
    page = watch(race)
    by_grid = sorted(race.results, key=lambda car: car.grid)
    assert [row["name"] for row in tower(page)] == [car.driver for car in by_grid]
    press(page, "End")
    rows, winner = tower(page), race.results[0]
    assert [int(row["chip"]) for row in rows] == [car.car for car in race.results]
    assert seconds(rows[0]["gap"]) == pytest.approx(winner.time_s, abs=6e-4)
    for row, car in zip(rows[1:], race.results[1:], strict=True):
        assert float(row["gap"]) == pytest.approx(car.time_s - winner.time_s, abs=6e-4)
        assert seconds(row["last"]) == pytest.approx(car.lap_times_s[-1], abs=6e-4)
    quickest = min(race.results, key=lambda car: min(car.lap_times_s))
    assert page.text_content("#fastest-driver") == quickest.driver
    assert seconds(page.text_content(".fastest")) == pytest.approx(min(quickest.lap_times_s), 1e-4)
    press(page, "i")
    interval_s = race.results[-1].time_s - race.results[-2].time_s
    assert float(tower(page)[-1]["gap"]) == pytest.approx(interval_s, abs=6e-4)


def test_a_running_gap_is_the_time_since_the_leader_passed(watch, race):
    first, *_, last = sorted(race.results, key=lambda car: car.lap_times_s[0])
    page = watch(race, f"t={last.lap_times_s[0] + 0.001}")
    row = tower(page)[-1]
    assert row["name"] == last.driver
    assert float(row["gap"]) == pytest.approx(last.lap_times_s[0] - first.lap_times_s[0], abs=0.07)
    assert page.text_content("#lap-count") == "Lap 2/2"


def test_cars_that_did_not_finish_are_marked(watch, unfinished):
    rows = tower(watch(unfinished, "t=9999"))
    assert [row["name"] for row in rows] == [car.driver for car in unfinished.results]
    assert [row["gap"] == "DNF" for row in rows] == [False] * 3 + [True] * 3


def test_playback_controls(watch, race):
    page = watch(race, link="", motion="no-preference")
    page.wait_for_function("() => replay.playback.timeS > 0.2")
    page.click("#play")
    press(page, "Home", "ArrowRight", "ArrowRight", "ArrowLeft", ".", ".", ",")
    assert page.text_content("#clock") == "0:05.1"
    page.click("#scrubber")
    settle(page)
    assert seconds(page.text_content("#clock")) == pytest.approx(len(race.frames) / 20, rel=0.02)
    page.select_option("#rate", "8")
    press(page, "]", "]", "]", "[")
    assert page.input_value("#rate") == "16"
    press(page, "End", "ArrowLeft", " ")
    page.wait_for_function("() => !replay.playback.playing")
    assert page.text_content("#lap-count") == "Result"


def test_choosing_a_car(watch, race):
    page = watch(race, "t=1")
    order = [row["name"] for row in tower(page)]
    page.click(f".row:has-text('{order[3]}')")
    press(page, "ArrowUp")
    assert page.text_content("#driver-name") == order[2]
    car = next(car for car in race.results if car.driver == order[1])
    page.mouse.click(*on_screen(page, *bonnet(race, 10, car)))
    settle(page)
    assert page.text_content("#driver-name") == car.driver


def test_overview_zooms_about_the_pointer_and_pans(watch, race):
    page = watch(race)
    page.click("#overview")
    settle(page)
    stage, path = page.locator("#stage").bounding_box(), race.line.path
    for station in (path.x_m.argmin(), path.x_m.argmax(), path.y_m.argmin(), path.y_m.argmax()):
        spot = path.x_m[station] - race.origin_m[0], path.y_m[station] - race.origin_m[1]
        x, y = np.round(on_screen(page, *spot))
        assert 0 < x - stage["x"] < stage["width"] and 0 < y - stage["y"] < stage["height"]
    scale = page.evaluate("replay.view.scale")
    page.mouse.move(x, y)
    page.mouse.wheel(0, -400)
    page.wait_for_function("(before) => replay.view.scale > 1.5 * before", arg=scale)
    assert on_screen(page, *spot) == pytest.approx([x, y], abs=2)
    page.mouse.down()
    page.mouse.move(x + 60, y + 35)
    page.mouse.up()
    settle(page)
    assert on_screen(page, *spot) == pytest.approx([x + 60, y + 35], abs=2)


def test_overlay_marks_the_look_ahead_point_beside_the_line(watch, race):
    leader = int(race.frames["distance"][300].argmax())  # no car can hide its mark
    page = watch(race, f"t=30&car={leader + 1}")
    point = page.evaluate(
        "(car) => replay.scene.overlay.lookAheadPoint(replay.recording.state(car, 30))", leader
    )
    state, path = race.frames[300, leader], race.line.path
    line = LinearRing(np.column_stack([path.x_m, path.y_m]) - race.origin_m)
    assert line.distance(Point(point)) == pytest.approx(abs(state["shift"]), abs=0.1)
    ahead_m = line.project(Point(point)) - line.project(Point(state["x"], state["y"]))
    assert ahead_m == pytest.approx(state["look_ahead"], abs=1)
    marked = pixel_at(page, *point)
    press(page, "o")
    assert min(marked) > 180
    assert pixel_at(page, *point) != marked


def test_names_stay_text(watch, renamed):
    page = watch(renamed(HOSTILE_NAME), "t=9999")
    for selector in ("#track-name", "#driver-name", "#fastest-driver", ".row .name"):
        assert page.text_content(selector) == HOSTILE_NAME
    assert page.text_content("#race-detail").startswith(HOSTILE_NAME)
    assert page.locator("img").count() == 0


@pytest.mark.parametrize(
    ("track", "car", "cars", "size"),
    [
        ("pinecrest", "rally", 1, PHONE),
        ("thunderbowl", "touring", 60, PHONE[::-1]),
        ("tiny_circle.csv", "rc", 2, (1024, 768)),
        ("oval_far_origin.csv", "gt", 3, (1920, 1080)),
    ],
)
def test_any_race_fits_any_screen(watch, inputs, track, car, cars, size):
    result = run_race(inputs / track if "." in track else track, car, cars=cars, laps=1)
    page = watch(result, "t=2", size)
    assert_painted(page, result, 20, result.results[0])
    x, y = on_screen(page, *bonnet(result, 20, result.results[0]))
    assert page.evaluate("([x, y]) => document.elementFromPoint(x, y).id", [x, y]) == "scene"
    for selector in ("#tower", "#minimap", "#dashboard", "#scrubber", "#overlay"):
        box = page.locator(selector).bounding_box()
        assert 0 <= box["x"] <= size[0] - box["width"], selector
        assert 0 <= box["y"] <= size[1] - box["height"], selector
    press(page, "3", "End")
    assert [int(row["chip"]) for row in tower(page)] == [car.car for car in result.results]


def test_a_car_is_dimmed_under_a_bridge_and_not_on_it(watch, inputs):
    result = run_race(inputs / "figure_eight.csv", cars=1, laps=1)
    page, (car,) = watch(result), result.results
    (bridge,) = page.evaluate("replay.race.track.bridges")
    over, under = (
        int(np.abs(result.frames["distance"][:, 0] - bridge[at]).argmin())
        for at in ("over_m", "under_m")
    )
    page.evaluate("(link) => replay.open(link)", f"t={over / 10}")
    assert_painted(page, result, over, car)
    page.evaluate("(link) => replay.open(link)", f"t={under / 10}")
    with pytest.raises(AssertionError):
        assert_painted(page, result, under, car)


def test_among_other_programs_drivers_only_ours_is_opened_and_shows_a_plan(watch, race):
    ours, winner = race.results[3].car - 1, race.results[0].car - 1
    frames = race.frames.copy()
    frames["target_speed"][:, np.arange(len(race.results)) != ours] = np.nan
    page = watch(dataclasses.replace(race, frames=frames), "t=20")
    assert page.evaluate("replay.chosen") == ours
    written = """(car) => {
        const texts = [];
        replay.scene.context.fillText = (text) => texts.push(text);
        replay.choose(car);
        replay.draw();
        return texts.join();
    }"""
    assert "target" in page.evaluate(written, ours)
    assert "target" not in page.evaluate(written, winner)
