"""Tracks given as a path without widths: GeoJSON, GPX and recorded laps."""

import json

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from outbrake import OutbrakeError, load_track, run_race
from outbrake.track.model import points_across

METRES_PER_DEGREE_AT_60 = 55_800.0, 111_412.0  # east and north, on the WGS 84 ellipsoid


def centre_of(track):
    return points_across(track.gates(), 0.0)


def misses(track, known, shift=0.0):
    line = shapely.linestrings(centre_of(known))
    return shapely.distance(shapely.points(centre_of(track) + shift), line)


def driven(track, laps, step_m):
    gates = track.gates()
    s = np.arange(0, laps * track.length_m, step_m) % track.length_m
    return np.column_stack([np.interp(s, gates["s"], gates[axis]) for axis in "xyz"])


def gpx(degrees):
    fixes = [f'<trkpt lat="{y}" lon="{x}"><ele>{z}</ele></trkpt>' for x, y, z in degrees]
    segments = "".join(f"<trkseg>{''.join(part)}</trkseg>" for part in (fixes[:50], fixes[50:]))
    return f'<gpx xmlns="http://www.topografix.com/GPX/1/1"><trk>{segments}</trk></gpx>'


def geojson(*lines, names=("", "", "")):
    shapes = [{"type": "LineString", "coordinates": line.tolist()} for line in lines]
    features = [
        {"type": "Feature", "properties": {"name": name}, "geometry": shape}
        for shape, name in zip(shapes, names, strict=False)
    ]
    return json.dumps({"type": "FeatureCollection", "features": features})


IN_DEGREES = {
    "lap.gpx": gpx,
    "lap.geojson": geojson,
    "ways.json": lambda rows: geojson(rows[:41], rows[90:], rows[40:91][::-1]),
    "lap.csv": lambda rows: "Lat,Lon,Alt\n" + "".join(f"{y},{x},{z}\n" for x, y, z in rows),
}


@pytest.mark.parametrize("name", IN_DEGREES)
def test_degrees_become_metres(tmp_path, name):
    known = load_track("corkwood")
    rows = driven(known, 1, 6)
    start = rows[0, :2].copy()
    rows[:, :2] = (rows[:, :2] - start) / METRES_PER_DEGREE_AT_60 + (-20, 60)
    (tmp_path / name).write_text(IN_DEGREES[name](rows))
    track = load_track(tmp_path / name, width_m=11)
    assert track.closed and track.length_m == pytest.approx(known.length_m, rel=0.003)
    assert misses(track, known, start).max() < 0.5
    assert [c.direction for c in track.corners] == [c.direction for c in known.corners]
    assert np.ptp(track.gates()["z"]) == pytest.approx(np.ptp(known.gates()["z"]), rel=0.1)
    with pytest.raises(OutbrakeError, match="--width"):
        load_track(tmp_path / name)


def test_geojson_edges_need_no_width(tmp_path):
    turn = np.exp(2j * np.pi * np.arange(91) / 90)
    inner, outer = (
        radius * np.c_[turn.real, turn.imag] / METRES_PER_DEGREE_AT_60 + (5, 60)
        for radius in (90, 100)
    )
    polygon = json.dumps({"type": "Polygon", "coordinates": [outer.tolist(), inner[::-1].tolist()]})
    for text in polygon, geojson(outer, inner, names=("Right edge", "Left edge")):
        (tmp_path / "ring.geojson").write_text(text)
        track = load_track(tmp_path / "ring.geojson")
        assert (track.length_m, track.width_m) == pytest.approx((2 * np.pi * 95, 10), rel=0.005)


@settings(max_examples=12)
@given(
    name=st.sampled_from(["corkwood", "figure_eight", "random:3"]),
    laps=st.sampled_from([0.7, 0.995, 1.0, 1.01, 1.4, 3.3]),
    step_m=st.floats(0.5, 6),
    noise_m=st.floats(0, 2),
    seed=st.integers(0, 99),
)
def test_noisy_laps_with_a_stop_and_wild_fixes(
    inputs, tmp_path_factory, name, laps, step_m, noise_m, seed
):
    known = load_track(inputs / f"{name}.csv" if "_" in name else name)
    random, xy = np.random.default_rng(seed), driven(known, laps, step_m)[:, :2]
    xy = np.vstack([np.repeat(xy[:1], 50, axis=0), xy])
    xy += random.normal(0, noise_m, xy.shape)
    xy[random.integers(60, len(xy) - 10, 3)] += 90
    path = tmp_path_factory.mktemp("laps") / "log.csv"
    np.savetxt(path, np.c_[range(len(xy)), xy], delimiter=",", header="time_s,x_m,y_m")
    track = load_track(path, width_m=known.width_m)
    assert track.closed == (laps > 0.9)
    assert track.length_m == pytest.approx(min(laps, 1) * known.length_m, rel=0.02)
    off = misses(track, known)
    assert off.mean() < 0.1 + noise_m / 2 and off.max() < 0.6 + 2.5 * noise_m


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.gpx", "<gpx><trk>", "has 0 points|not valid GPX"),
        ("a.gpx", '<gpx><wpt lat="1" lon="1"/><wpt lat="x" lon="1"/></gpx>', "point 2: its lat"),
        ("a.gpx", '<!DOCTYPE g [<!ENTITY e SYSTEM "a.gpx">]><gpx>&e;</gpx>', "not valid GPX"),
        ("a.geojson", '{"type":\n"LineString",}', "line 2: is not valid JSON"),
        ("a.geojson", '{"type": "Point", "coordinates": [1, 2]}', "has 0 lines"),
        ("a.geojson", '{"type": "LineString", "coordinates": [1, 2]}', "is not GeoJSON"),
        ("a.geojson", geojson(np.array([[5e5, 4e6], [6e5, 4e6]])), "point 1: is not a longitude"),
        ("a.csv", "7.1,43.1\n7.2,43.1\n7.2,43.2\n", "latitude and longitude"),
    ],
    ids=range(8),
)
def test_faults_are_named(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(OutbrakeError, match=message):
        load_track(tmp_path / name, width_m=10)


@pytest.mark.real_data
@pytest.mark.parametrize("name", ["it-1922", "jp-1962", "mc-1929", "sg-2008"])
def test_real_circuits_have_their_stated_lengths(shared, name):
    path = shared / f"data/geojson/{name}.geojson"
    track = load_track(path, width_m=12)
    stated = json.loads(path.read_text())["features"][0]["properties"]["length"]
    assert track.closed and track.length_m == pytest.approx(stated, rel=0.007)
    (result,) = run_race(track, cars=1, laps=1, record=False).results
    assert result.finished and result.off_track_s == 0


@pytest.mark.parametrize("unknown", [slice(0, 3), slice(2, 3)], ids=["position", "height"])
def test_zeros_logged_without_a_fix_are_dropped(tmp_path, unknown):
    known = load_track("corkwood")
    rows = driven(known, 1, 8.0) / (*METRES_PER_DEGREE_AT_60, 1) + (10, 60, 500)
    rows[:3, unknown] = rows[120:124, unknown] = 0
    (tmp_path / "lap.gpx").write_text(gpx(rows))
    track = load_track(tmp_path / "lap.gpx", width_m=known.width_m)
    assert track.closed and track.length_m == pytest.approx(known.length_m, rel=0.01)
    for end in np.min, np.max:
        assert end(track.gates()["z"]) == pytest.approx(end(known.gates()["z"]) + 500, abs=2)
