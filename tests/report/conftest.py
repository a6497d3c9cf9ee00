import dataclasses
import shutil

import pytest

from outbrake.race.run import run_race
from outbrake.report.replay import write_replay

LAPTOP = (1280, 720)


@pytest.fixture(scope="session")
def race():
    """The quickest cars start last, so that the order changes."""
    return run_race("corkwood", cars=6, laps=2, grid="reversed")


@pytest.fixture(scope="session")
def unfinished(race):
    """The same race, stopped between the third and the fourth car's finish."""
    end_s = race.results[2].time_s + 1e-3
    results = [
        car
        if car.time_s < end_s
        else dataclasses.replace(car, finished=False, time_s=None, lap_times_s=car.lap_times_s[:1])
        for car in race.results
    ]
    return dataclasses.replace(race, results=tuple(results), frames=race.frames[: int(end_s * 10)])


@pytest.fixture(scope="session")
def renamed(race):
    """Makes the race with one name for its track, its car and every driver."""

    def with_name(name):
        return dataclasses.replace(
            race,
            track=dataclasses.replace(race.track, name=name),
            car_name=name,
            results=tuple(dataclasses.replace(car, driver=name) for car in race.results),
        )

    return with_name


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    executable = shutil.which("chromium") or shutil.which("chromium-browser")
    if executable is None:
        pytest.skip("chromium is not on the PATH")
    with playwright.sync_playwright() as driver:
        chromium = driver.chromium.launch(executable_path=executable)
        yield chromium
        chromium.close()


@pytest.fixture
def watch(browser, tmp_path):
    """Opens a race's replay, with its `Replay` as the global `replay`.

    The test fails if the page logs an error or asks for anything outside itself.
    """
    pages, faults = [], []

    def open_replay(result, link="t=0", size=LAPTOP, motion="reduce"):
        path = tmp_path / f"replay{len(pages)}.html"
        write_replay(result, path)
        page = browser.new_page(
            viewport={"width": size[0], "height": size[1]}, reduced_motion=motion, offline=True
        )
        pages.append(page)
        inside = ("data:", path.as_uri())
        page.on("request", lambda asked: asked.url.startswith(inside) or faults.append(asked.url))
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.on("pageerror", lambda error: faults.append(error.message))
        page.goto(f"{path.as_uri()}#{link}")
        page.evaluate("async () => { window.replay = (await import('outbrake/main.js')).replay }")
        return page

    yield open_replay
    for page in pages:
        page.close()
    assert faults == []
