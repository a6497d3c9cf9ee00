import json
import re
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
import shapely

import outbrake
from outbrake import OutbrakeError
from outbrake.formats.lines.files import FORMATS
from outbrake.formats.torcs.install import installed
from outbrake.track.model import points_across


@pytest.fixture(scope="module", params=["corkwood", "pinecrest"])
def track(request):
    """A hilly loop and a stage, neither like its mirror image."""
    return outbrake.load_track(request.param)


@pytest.fixture(scope="module")
def line(track):
    return outbrake.find_line(track, "rally", "min-curvature")


@pytest.fixture
def write(track, line, tmp_path):
    def written(name):
        path = tmp_path / f"line{FORMATS[name].suffix}"
        outbrake.write_line(line, path, name, track=track)
        return path

    return written


def xy_of(line):
    return np.column_stack([line.path.x_m, line.path.y_m])


def edge(track, side):
    gates = track.gates()
    return points_across(gates, gates["edge_left"] if side == "left" else -gates["edge_right"])


@pytest.mark.parametrize("name", FORMATS)
def test_a_line_reads_back_the_same(track, line, write, name):
    points = outbrake.read_line(write(name))
    assert points.closed == track.closed
    np.testing.assert_allclose(points.xy, xy_of(line), atol=1e-3, rtol=0)
    if name != "svg":
        np.testing.assert_allclose(points.speed_mps, line.speed_mps, atol=1e-3)
    if name not in ("svg", "tum", "f1tenth"):
        np.testing.assert_allclose(
            np.gradient(points.z_m, line.path.step_m), line.path.climb, atol=0.04
        )
        assert points.z_m.mean() == pytest.approx(track.gates()["z"].mean(), abs=3)


@pytest.mark.parametrize(("name", "zero", "low"), [("tum", 1j, -np.pi), ("f1tenth", 1, 0)])
def test_trajectory_columns_agree_with_its_own_points(track, write, name, zero, low):
    path = write(name)
    header, row = path.read_text().splitlines()[2:4]
    assert header == "# s_m; x_m; y_m; psi_rad; kappa_radpm; vx_mps; ax_mps2"
    assert ("; " in row) == (name == "tum")
    s, x, y, psi, kappa, speed, acceleration = np.loadtxt(path, delimiter=";").T
    assert ((x[0], y[0]) == (x[-1], y[-1])) == track.closed
    assert low <= psi.min() and psi.max() <= low + 2 * np.pi + 1e-6
    steps = np.diff(x + 1j * y)
    np.testing.assert_allclose(np.diff(s), np.abs(steps), rtol=0.01)
    np.testing.assert_allclose(np.angle(steps / zero / np.exp(1j * psi[:-1])), 0, atol=0.08)
    bends = np.angle(steps[1:] / steps[:-1]) / s[1]
    np.testing.assert_allclose(kappa[1:-1], bends, atol=0.005)
    np.testing.assert_allclose(np.diff(speed**2), 2 * acceleration[:-1] * s[1], atol=1e-3)


@pytest.mark.parametrize(
    ("name", "right_handed", "up", "per_metre"),
    [("unity", False, 1, 1), ("unreal", False, 2, 100), ("godot-json", True, 1, 1)],
)
def test_a_left_turn_is_still_one_in_each_engine(line, write, name, right_handed, up, per_metre):
    points = json.loads(write(name).read_text())["points"]
    position, forward, upward = (
        np.array([[point[key][axis] for axis in "xyz"] for point in points])
        for key in ("position", "forward", "up")
    )
    steps, tight = np.diff(position, axis=0), np.abs(line.path.curvature[1:-1]) > 0.005
    # In right-handed axes a left turn spins about +up; in left-handed ones, about -up.
    spin = np.cross(steps[:-1], steps[1:])[:, up] * (1 if right_handed else -1)
    assert (np.sign(spin) == np.sign(line.path.curvature[1:-1]))[tight].all()
    assert upward[:, up].min() > 0.9
    np.testing.assert_allclose(steps / per_metre / line.path.step_m, forward[:-1], atol=0.1)


def test_fast_lane_follows_the_games_conventions(track, line, write):
    content, count = write("assetto-corsa").read_bytes(), len(line.speed_mps)
    assert len(content) == 24 + 92 * count
    x, _, z = np.frombuffer(content, "<f4", 5 * count, 16).reshape(-1, 5)[:, :3].T
    details = np.frombuffer(content, "<f4", 18 * count, 20 + 20 * count).reshape(-1, 18)
    along_x, along_z = details[:, [13, 15]].T / np.hypot(details[:, 13], details[:, 15])
    for side, offset in ("left", details[:, 5]), ("right", -details[:, 6]):
        points = shapely.points(x + offset * along_z, -(z - offset * along_x))
        assert shapely.distance(shapely.LineString(edge(track, side)), points)[1:-1].max() < 0.03
    swings_left = np.diff(along_x) * along_z[:-1] - np.diff(along_z) * along_x[:-1] > 0
    assert (swings_left == (details[:-1, 8] > 0))[details[:-1, 4] < 100].all()


def test_fast_lane_and_godot_files_load_as_tracks(track, line, write):
    again = outbrake.load_track(write("assetto-corsa"))
    assert again.length_m == pytest.approx(track.length_m, rel=0.005)
    for side in ("left", "right"):
        apart = shapely.distance(
            shapely.LineString(edge(track, side)), shapely.points(edge(again, side))
        )
        assert np.percentile(apart, 99) < 0.1
    curve = outbrake.load_track(write("godot"), width_m=3)
    assert curve.closed == track.closed
    steps = len(line.speed_mps) - (not track.closed)
    assert curve.length_m == pytest.approx(steps * line.path.step_m, rel=5e-4)


def test_svg_has_north_up_and_names_stay_text(track, line, tmp_path):
    named = replace(track, name='</title><script>"\x00')
    outbrake.write_line(line, tmp_path / "a.svg", track=named)
    root = ElementTree.parse(tmp_path / "a.svg").getroot()
    assert root.findtext("{*}title") == '</title><script>"'
    points = re.split("[ ,]", root.find("*[@id='line']").get("points"))
    x, y = np.array(points, float).reshape(-1, 2).T
    assert (y.argmin(), x.argmax()) == (line.path.y_m.argmax(), line.path.x_m.argmax())


def test_far_origin(inputs, tmp_path):
    track = outbrake.load_track(inputs / "oval_far_origin.csv")
    line = outbrake.find_line(track, "gt", "min-curvature")
    for name in ("a.svg", "a.toml", "a.json", "a.tscn"):
        outbrake.write_line(line, tmp_path / name, track=track)
        assert np.abs(outbrake.read_line(tmp_path / name).xy - xy_of(line)).max() < 1e-3
    with pytest.raises(OutbrakeError, match="too far"):
        outbrake.write_line(line, tmp_path / "a.ai", track=track)


@pytest.mark.parametrize(
    ("name", "format", "message"),
    [
        ("a.png", None, "not a known kind of line file"),
        ("a.csv", "unity", r"should end in \.json"),
        ("a.csv", "torcs", "not a format"),
        ("a.ai", None, "track="),
    ],
)
def test_a_refusal_writes_nothing(line, tmp_path, name, format, message):
    with pytest.raises(OutbrakeError, match=message):
        outbrake.write_line(line, tmp_path / name, format)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["assetto-corsa", "godot", "unreal", "svg"])
def test_half_a_file_is_refused(write, name):
    path = write(name)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(OutbrakeError, match=path.name):
        outbrake.read_line(path)


def test_the_commands_write_tracks_and_lines(inputs, tmp_path):
    def run(*words):
        command = [sys.executable, "-m", "outbrake", *words]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert run("track", inputs / "oval.csv", "-o", "oval.toml").returncode == 0
    assert run("line", "oval.toml", "-o", "a.json", "--format", "unreal").returncode == 0
    assert json.loads((tmp_path / "a.json").read_text())["position_unit"] == "cm"
    assert "Add -o" in run("line", "oval.toml", "--format", "tum").stderr
    assert set(FORMATS) <= set(re.findall(r"[\w-]+", run("line", "--help").stdout))


@pytest.mark.real_data
def test_real_trajectory(shared):
    points = outbrake.read_line(shared / "data/f1tenth/Monza_raceline.csv")
    assert (points.closed, points.speed_mps.max()) == (True, 8)
    assert shapely.LinearRing(points.xy).length == pytest.approx(439.169, abs=0.01)


@pytest.mark.parametrize(
    "source", ["highmoor", "thunderbowl", "pinecrest", "wide_hairpin.csv", "torcs:brondehach"]
)
def test_a_written_track_builds_the_same(inputs, tmp_path, source):
    if source.startswith("torcs:") and not installed("track"):
        pytest.skip("TORCS is not installed")
    track = outbrake.load_track(inputs / source if source.endswith(".csv") else source)
    track = replace(track, name='A "name"\n[pit]')
    outbrake.write_track(track, tmp_path / "a.toml")
    again = outbrake.load_track(tmp_path / "a.toml")
    assert (again.name, again.surfaces, again.routes) == (track.name, track.surfaces, track.routes)
    for field in track.gates().dtype.names:
        ours, theirs = again.sectors["entry"][field], track.sectors["entry"][field]
        np.testing.assert_allclose(ours, theirs, atol=1e-3, rtol=0, err_msg=field)
    assert (again.sectors["road"]["surface"] == track.sectors["road"]["surface"]).all()
    assert len(again.pit_boxes) == len(track.pit_boxes)
