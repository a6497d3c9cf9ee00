import json
import math
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import shapely

import outbrake
from outbrake import OutbrakeError
from outbrake.formats.torcs.install import installed

LIBRARIES = Path("/usr/lib/x86_64-linux-gnu/torcs")
needs_torcs = pytest.mark.skipif(not installed("track"), reason="TORCS is not installed")


def section(name, /, *children, **values):
    def attribute(key, value):
        name = key.replace("_", " ")
        if isinstance(value, str):
            return f'<attstr name="{name}" val="{value}"/>'
        number, unit = value if isinstance(value, tuple) else (value, "")
        return f'<attnum name="{name}" unit="{unit}" val="{number}"/>'

    inside = [*(attribute(*item) for item in values.items()), *children]
    return "\n".join([f'<section name="{name}">', *inside, "</section>"])


def oval(version=4, surfaces="", doctype=""):
    """Clockwise: 200 m straights, bends of 50 m radius, a hill and a banked first bend."""
    new = version == 4
    bend = {"type": "rgt", "radius": 50, "arc": (180, "deg")}
    kerb = section("Right Border", width=1.5, style="curb")
    segments = section(
        "Track Segments" if new else "segments",
        section("a", type="str", lg=(0.2, "km"), z_end=4, banking_end=(10, "deg")),
        section("b", kerb, **bend),
        section("note"),
        section("c", type="str", lg=200, z_end=0, banking_end=0, surface="dirt"),
        section("d", **bend),
    )
    pits = {"entry": "a", "start": "a", "end": "a", "exit": "a", "side": "left", "length": 25}
    if new:
        sides = [section(f"{hand} Side", width=6, surface="sand") for hand in ("Left", "Right")]
        rest, flat = [*sides, section("Pits", **pits)], {}
    else:
        rest, flat = [], {f"pit_{key}": value for key, value in pits.items()}
        flat |= {"lside_width": 6, "rside_width": 6, "rside_surface": "sand"}
    main = section("Main Track", *rest, segments, width=12, profil_steps_length=5, **flat)
    surfaces = surfaces or section("asphalt", friction=1.2) + section("dirt", friction=0.9)
    listing = section("Surfaces", surfaces if new else section("List", surfaces))
    header = section("Header", name="Oval", version=version)
    return f'<?xml version="1.0"?>{doctype}\n<params>{header}{listing}{main}</params>'


@pytest.fixture
def load(tmp_path, monkeypatch):
    """From a TORCS folder of its own, which has a surface list."""
    monkeypatch.setenv("TORCS_DATA", str(tmp_path))
    path = tmp_path / "tracks/oval/own/own.xml"
    path.parent.mkdir(parents=True)
    (tmp_path / "data/tracks").mkdir(parents=True)
    listing = '<?xml version="1.0" encoding="UTF-8"?>' + section("asphalt", friction=0.6)
    (tmp_path / "data/tracks/surfaces.xml").write_text(listing)

    def loaded(text):
        path.write_text(text)
        return outbrake.load_track("torcs:own")

    return loaded


def sector_at(track, s):
    return track.main[np.searchsorted(track.gates()["s"], s) - 1]


@pytest.mark.parametrize("version", [3, 4])
def test_shape_heights_banking_surfaces_sides_and_pits(load, version):
    track = load(oval(version))
    assert (track.name, track.closed, track.width_m) == ("Oval", True, 12)
    assert track.length_m == pytest.approx(400 + 100 * math.pi, rel=5e-4)
    assert [corner.direction for corner in track.corners] == ["right", "right"]
    apex, back = sector_at(track, 280), sector_at(track, 450)
    gate = apex["entry"]
    assert gate["z"] - track.gates()["z"][0] == pytest.approx(4, abs=0.02)
    rise_to_left = gate["slope_x_left"] * gate["across_x"] + gate["slope_y_left"] * gate["across_y"]
    assert rise_to_left == pytest.approx(math.tan(math.radians(10)), abs=0.002)
    assert (apex["road"]["grip"], apex["road"]["loose"]) == (1, 0)
    assert back["road"]["grip"] == pytest.approx(0.75)
    assert back["road"]["loose"] > 0.5
    kerb = 1.5 * (version == 4)
    assert (back["right"]["kerb_width"], back["left"]["kerb_width"]) == (kerb, 0)
    assert back["entry"]["wall_right"] == pytest.approx(12 + kerb, abs=0.01)
    assert list(track.surfaces)[back["right"]["runoff"]["surface"]] == "sand"
    assert len(track.pit_boxes) == 200 / 25
    assert all(box.y_m > track.gates()["y"][0] + 6 for box in track.pit_boxes)


def test_a_road_that_does_not_come_back_is_a_stage(load):
    assert not load(oval().replace('val="180"', 'val="60"')).closed


def test_the_surface_list_comes_from_its_usual_place_only(load, tmp_path):
    (tmp_path / "other.xml").write_text(section("asphalt", friction=2.4))
    doctype = f'<!DOCTYPE params [<!ENTITY default-surfaces SYSTEM "{tmp_path}/other.xml">]>'
    track = load(oval(surfaces="&default-surfaces;", doctype=doctype))
    assert track.surfaces["asphalt"].grip == pytest.approx(0.5)
    (tmp_path / "data/tracks/surfaces.xml").unlink()
    with pytest.raises(OutbrakeError, match=r"surfaces\.xml.*TORCS_DATA"):
        load(oval(surfaces="&default-surfaces;", doctype=doctype))


@pytest.mark.parametrize("definition", ['SYSTEM "own.xml"', '"text"'])
def test_other_entities_are_refused(load, definition):
    with pytest.raises(OutbrakeError, match="entity 'more' is not loaded"):
        load(oval(surfaces="&more;", doctype=f"<!DOCTYPE params [<!ENTITY more {definition}>]>"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('val="0.2"', 'val="0,2"', r"line \d+: 'lg' should be a number"),
        ('val="0.2"', 'val="nan"', "should be a number"),
        ('val="0.2"', 'val="-1"', "negative 'lg'"),
        ('val="0.2"', 'val="1e6"', "past 50,000 pieces"),
        ('unit="km"', 'unit="yards"', "not a unit"),
        ('val="50"', 'val="0"', "section 'b' has 'radius' of 0"),
        ('name="radius"', 'name="radios"', "section 'b' has no 'radius'"),
        ('val="rgt"', 'val="right"', "Use str, lft or rgt"),
        ("Main Track", "Car", "not a TORCS track"),
        ("Track Segments", "segments", "has no segments"),
        ("</params>", "", "not valid XML"),
    ],
)
def test_faults_are_named(load, old, new, message):
    with pytest.raises(OutbrakeError, match=message):
        load(oval().replace(old, new))


def test_a_misspelt_name_gets_a_hint(load):
    load(oval())
    with pytest.raises(OutbrakeError, match="Did you mean own"):
        outbrake.load_track("torcs:owm")


def assert_agrees(track, length_m, rows):
    s, left, right, friction = rows[:, 0], rows[:, 1:4], rows[:, 4:7], rows[:, 7]
    gates, centre = track.gates(), (left + right) / 2
    line = shapely.LineString(np.column_stack([gates["x"], gates["y"]]))
    assert shapely.distance(line, shapely.points(centre[::3, :2])).max() < 0.06, track.name
    assert track.length_m == pytest.approx(length_m, rel=2e-4)
    s = s * track.length_m / length_m
    tilt = gates["slope_x_left"] * gates["across_x"] + gates["slope_y_left"] * gates["across_y"]
    ours = np.interp(s, gates["s"], gates["z"] + tilt * gates["edge_left"])
    assert np.percentile(np.abs(ours - left[:, 2]), 95) < 0.2, track.name
    grip = sector_at(track, (s[:-1] + s[1:]) / 2)["road"]["grip"]
    assert np.isclose(1.2 * grip, friction[:-1], atol=1e-3).mean() > 0.99, track.name


@needs_torcs
@pytest.mark.skipif(not LIBRARIES.is_dir(), reason="needs Debian's TORCS for x86-64")
def test_every_installed_track_agrees_with_torcs_itself():
    command = [Path(__file__).with_name("torcs_probe.py"), LIBRARIES / "modules/track/track.so"]
    loaded = {
        "LD_LIBRARY_PATH": str(LIBRARIES / "lib"),
        "LD_PRELOAD": "libtgf.so libtxml.so librobottools.so",
    }
    paths = installed("track").values()
    output = subprocess.check_output([sys.executable, *command, *paths], env=loaded)
    found = json.loads(output)
    assert len(found) == len(paths)
    for path, (length_m, rows) in found.items():
        assert_agrees(outbrake.load_track(path), length_m, np.array(rows))


@needs_torcs
@pytest.mark.real_data
@pytest.mark.parametrize("name", ["a-speedway", "aalborg", "alpine-1", "michigan"])
def test_recorded_pieces_agree(shared, name):
    path = shared / f"data/torcs/pieces_{name}.csv"
    rows = np.loadtxt(path, delimiter=",", skiprows=1, usecols=[3, *range(8, 15), 4])
    assert_agrees(outbrake.load_track(f"torcs:{name}"), rows[:, -1].sum(), rows)


@needs_torcs
@pytest.mark.parametrize(("name", "car"), [("aalborg", "gt"), ("dirt-2", "rally")])
def test_lapped_cleanly(name, car):
    (result,) = outbrake.run_race(f"torcs:{name}", car, cars=1, laps=1, record=False).results
    assert (result.finished, result.off_track_s, result.damage) == (True, 0, 0)
