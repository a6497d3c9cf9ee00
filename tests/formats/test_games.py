import math
import shutil
import struct
import subprocess

import numpy as np
import pytest
import shapely

import outbrake
from outbrake import OutbrakeError
from outbrake.track.model import points_across

COUNT = 120
ANGLES = np.arange(COUNT) * math.tau / COUNT
OUTWARD = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])
# An anticlockwise path that wanders across a ring road, whose edges have radii of 94 and 106 m.
PATH = 100 * OUTWARD + (3, 0)
AHEAD = OUTWARD @ [[0, 1], [-1, 0]]


def to_circle(radius):
    """From the path outwards, square to it."""
    along = (PATH * OUTWARD).sum(axis=1)
    return np.sqrt(radius**2 - (PATH**2).sum(axis=1) + along**2) - along


def fast_lane(left=None, right=None, bank=0.1):
    left = -to_circle(94) if left is None else left
    right = to_circle(106) if right is None else right
    points = [struct.pack("<4fi", x, 5, -y, 0, n) for n, (x, y) in enumerate(PATH)]
    details = np.zeros((COUNT, 18), "<f4")
    details[:, 5], details[:, 6], details[:, 10] = left, right, math.cos(bank)
    details[:, [9, 11]] = math.sin(bank) * OUTWARD * (-1, 1)
    head, count = struct.pack("<4i", 7, COUNT, 0, 0), struct.pack("<i", COUNT)
    grid = struct.pack("<i6fifi", 1, *[0] * 6, 2, 10, 1) + struct.pack("<7i", 2, 2, 0, 1, 2, 1, 2)
    return b"".join([head, *points, count, details.tobytes(), grid])


def nodes(xy=PATH, ahead=AHEAD, left=None, right=None):
    left, right = (to_circle(94), to_circle(106)) if left is None else (left, right)
    return [
        struct.pack("<3i7f", *(at * 65536).astype(int), 0, *on, 0, low - 3, high + 7, low, high)
        for at, on, low, high in zip(xy, ahead, left, right, strict=False)
    ]


def old_pth():
    return b"LFSPTH\0\0" + struct.pack("<2i", COUNT, 30) + b"".join(nodes())


def new_pth():
    lane = nodes(120 * OUTWARD[15:46], AHEAD[15:46], [-4] * 31, [4] * 31)
    pole = (0, 97 * 65536, 0, 0.0)
    head = struct.pack("<2I4H4I3if", 1, 9, COUNT, 31, 0, 0, 30, 90, *[2**32 - 1] * 2, *pole)
    return b"SRPATH\0\xfc" + head + b"".join(bytes(4) + node for node in nodes() + lane)


SAMPLES = {"a.ai": fast_lane(), "old.pth": old_pth(), "new.pth": new_pth()}


@pytest.fixture
def load(tmp_path):
    def loaded(name, content, **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return outbrake.load_track(tmp_path / name, **options)

    return loaded


def radii(track, what):
    gates = track.gates()
    offset = gates[what] if what.endswith("left") else -gates[what]
    return np.hypot(*points_across(gates, offset).T)


def rise_to_left(gates):
    return gates["slope_x_left"] * gates["across_x"] + gates["slope_y_left"] * gates["across_y"]


@pytest.mark.parametrize("name", SAMPLES)
def test_edges_stay_put_and_the_centre_is_between_them(load, name):
    track = load(name, SAMPLES[name])
    assert track.closed
    assert radii(track, "edge_left") == pytest.approx(94, abs=0.02)
    assert radii(track, "edge_right") == pytest.approx(106, abs=0.02)
    assert track.gates()["edge_left"] == pytest.approx(6, abs=0.05)


def test_fast_lane_is_banked_and_loses_its_spikes(load):
    right = to_circle(106)
    right[[118, 119, 0, 1]] = 35
    track = load("a.ai", fast_lane(right=right))
    assert radii(track, "edge_right") == pytest.approx(106, abs=0.1)
    assert radii(track, "edge_left") == pytest.approx(94, abs=0.1)
    assert rise_to_left(track.gates()) == pytest.approx(-math.tan(0.1), abs=1e-3)


def test_fast_lane_without_side_lines_needs_a_width(load):
    with pytest.raises(OutbrakeError, match="--width"):
        load("a.ai", fast_lane(0, 0))
    assert load("a.ai", fast_lane(0, 0), width_m=9).width_m == 9


def test_pth_gives_the_start_walls_splits_pole_and_pit_lane(load):
    track = load("new.pth", new_pth())
    assert (track.gates()["x"][0], track.gates()["y"][0]) == pytest.approx((3, 100), abs=0.1)
    assert radii(track, "wall_left") == pytest.approx(91, abs=0.05)
    assert radii(track, "wall_right").max() == pytest.approx(113, abs=0.05)
    assert track.splits_m == pytest.approx([100 * math.pi + 6], abs=6)
    assert track.grid.pole_side == "left"
    lane = track.gates(1)
    assert np.hypot(lane["x"], lane["y"]).min() > 106
    ends = np.degrees(np.arctan2(lane["y"], lane["x"]))[[0, -1]]
    assert ends == pytest.approx([45, 135], abs=3)
    assert 2 * lane["edge_left"].max() == pytest.approx(8)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_file_cut_anywhere_is_refused(load, name):
    whole = SAMPLES[name]
    cuts = [*range(70), *np.random.default_rng(1).integers(len(whole), size=60), len(whole) - 1]
    for cut in cuts:
        with pytest.raises(OutbrakeError, match=name):
            load(name, whole[:cut])


@pytest.mark.parametrize(
    ("name", "at", "layout"),
    [
        ("a.ai", 4, "<i"),
        ("a.ai", 16 + 20 * COUNT, "<i"),
        ("a.ai", 56 + 92 * COUNT, "<i"),
        ("old.pth", 8, "<i"),
        ("new.pth", 16, "<h"),
        ("new.pth", 18, "<h"),
    ],
)
def test_counts_that_lie_are_refused(load, name, at, layout):
    (true,) = struct.unpack_from(layout, SAMPLES[name], at)
    for count in (-1, 0, true - 1, true + 1, 2 ** (8 * struct.calcsize(layout) - 1) - 1):
        content = bytearray(SAMPLES[name])
        struct.pack_into(layout, content, at, count)
        with pytest.raises(OutbrakeError, match="cut short or damaged"):
            load(name, bytes(content))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", SAMPLES)
def test_mutations_give_a_sound_track_or_a_message(load, name):
    random, loaded = np.random.default_rng(7), 0
    for _ in range(150):
        content = bytearray(SAMPLES[name])
        at = 4 * random.integers(random.choice([16, len(content) // 4]))
        odd = np.float32(random.choice([np.nan, np.inf, -1e30, 0, 1e-40, 400, -50])).tobytes()
        content[at : at + 4] = odd if random.random() < 0.5 else random.bytes(4)
        try:
            gates = load(name, bytes(content)).gates()
        except OutbrakeError as error:
            assert name in str(error)
        else:
            assert all(np.isfinite(gates[field]).all() for field in gates.dtype.names)
            loaded += 1
    assert 20 < loaded < 140


@pytest.mark.real_data
def test_real_files_load_and_are_lapped_cleanly(shared):
    cars = dict.fromkeys(sorted(shared.glob("data/lfs/*.pth")), "gt")
    assert len(cars) >= 8
    for path, car in {**cars, shared / "data/assetto-corsa/fast_lane.ai": "kart"}.items():
        race = outbrake.run_race(path, car, cars=1, laps=1, record=False)
        assert race.track.closed == (path.stem != "AU3")
        assert (race.results[0].finished, race.results[0].off_track_s) == (True, 0), path


@pytest.mark.real_data
def test_real_files_are_not_mirrored(shared):
    path = shared / "data/assetto-corsa/fast_lane.ai"
    content, line = path.read_bytes(), outbrake.read_line(path)
    details = np.frombuffer(content, "<f4", 18 * len(line.xy), 20 + 20 * len(line.xy))
    radius, turns_left = details[4::18], details[8::18] > 0
    steps = np.diff(line.xy @ (1, 1j))
    bends = np.angle(steps[1:] / steps[:-1])
    assert ((bends > 0) == turns_left[1:-1])[radius[1:-1] < 30].mean() > 0.99
    assert outbrake.load_track(path).gates()["edge_right"].max() < 8  # the file has 29.7 m
    blackwood = outbrake.load_track(shared / "data/lfs/BL1.pth").gates()
    assert not shapely.LinearRing(np.column_stack([blackwood["x"], blackwood["y"]])).is_ccw


HANDLE = 80 * 0.5522847  # makes four Bézier spans a circle
RING = ", ".join(
    f"{-HANDLE * dx}, 0, {-HANDLE * dz}, {HANDLE * dx}, 0, {HANDLE * dz}, {80 * x}, 0, {80 * z}"
    for x, z, dx, dz in [(1, 0, 0, -1), (0, -1, -1, 0), (-1, 0, 0, 1), (0, 1, 1, 0)]
)
CURVE = f"""closed = true
_data = {{
"points": PackedVector3Array({RING}),
"tilts": PackedFloat32Array(-0.2, -0.2, -0.2, -0.2)
}}
point_count = 4
"""
SCENE = f"""[gd_scene load_steps=2 format=3 uid="uid://b"]

[sub_resource type="GDScript" id="GDScript_a"]
script/source = "extends Node
[node name=\\"Decoy\\"]
"

[sub_resource type="Curve3D" id="Curve3D_a"]
{CURVE}
[node name="World" type="Node3D"]
transform = Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, 1000, 7, -500)

; a comment
[node name="Road" type="Path3D" parent="." groups=["a", "b"]]
transform = Transform3D(2, 0, 0, 0, 2, 0, 0, 0, 2, 0, 0, 0)
curve = SubResource("Curve3D_a")
"""


@pytest.mark.parametrize(
    ("name", "text", "centre", "radius"),
    [
        ("a.tres", f'[gd_resource type="Curve3D" format=3]\n\n[resource]\n{CURVE}', (0, 0, 0), 80),
        ("a.tscn", SCENE, (1000, 500, 7), 160),
        ("a.tscn", "\ufeff" + SCENE.replace("\n", "\r\n"), (1000, 500, 7), 160),
    ],
    ids=["resource", "scene", "windows"],
)
def test_godot_4_curve(load, name, text, centre, radius):
    track = load(name, text, width_m=10)
    gates = track.gates()
    assert track.closed
    assert np.hypot(gates["x"] - centre[0], gates["y"] - centre[1]) == pytest.approx(radius, 5e-4)
    assert gates["z"] == pytest.approx(centre[2])
    assert gates["across_x"][0] == pytest.approx(-1)  # anticlockwise, seen from above
    assert rise_to_left(gates) == pytest.approx(-math.tan(0.2), abs=1e-3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SCENE + '[node name="Pit" parent="."]\ncurve = SubResource("Curve3D_a")', "Road, Pit"),
        (SCENE.replace("Curve3D", "Curve2D"), "has no Curve3D"),
        (SCENE.replace("(-0.2, ", "("), "line 8: the curve needs a tilt for each"),
        (SCENE.replace("(-0.2", "(nan"), "not a usable number"),
        (SCENE.replace("Array(-0.0, ", "Array("), "nine numbers"),
        (SCENE.replace("1000, 7, ", ""), "twelve numbers"),
        ("x,y\n1,2", "not a Godot text scene"),
    ],
    ids=lambda value: value[:12],
)
def test_godot_faults_are_named(load, text, message):
    with pytest.raises(OutbrakeError, match=message):
        load("a.tscn", text, width_m=10)


GODOT_SCRIPT = """extends SceneTree
func _init():
	var world = Spatial.new()
	var path = Path.new()
	world.name = "World"
	world.transform = Transform(Basis(Vector3.UP, 0.7), Vector3(30, 2, -10))
	path.transform = Transform(Basis(Vector3.UP, 0.4), Vector3(5, 0, 50))
	world.add_child(path)
	path.owner = world
	path.curve.add_point(Vector3(0, 0, 0), Vector3(), Vector3(60, 0, 0))
	path.curve.add_point(Vector3(150, 3, -80), Vector3(-20, 0, 50), Vector3(20, 0, -50))
	path.curve.add_point(Vector3(300, 1, -150), Vector3(-70, 0, 0))
	for point in 3:
		path.curve.set_point_tilt(point, 0.2)
	var scene = PackedScene.new()
	scene.pack(world)
	ResourceSaver.save("res://road.tscn", scene)
	var placed = world.transform * path.transform
	for s in range(10, 330, 20):
		var at = placed.xform(path.curve.interpolate_baked(s))
		var up = placed.basis.xform(path.curve.interpolate_baked_up_vector(s, true))
		prints("POINT", at.x, at.y, at.z, up.x, up.y, up.z)
	world.free()
	quit()
"""


@pytest.mark.skipif(not shutil.which("godot3-server"), reason="Godot 3 is not installed")
def test_a_scene_saved_by_godot_3_lies_where_godot_says(tmp_path):
    (tmp_path / "project.godot").write_text("config_version=4\n")
    (tmp_path / "save.gd").write_text(GODOT_SCRIPT)
    command = [shutil.which("godot3-server"), "--path", tmp_path, "-s", "save.gd"]
    output = subprocess.check_output(command, text=True, env={"HOME": tmp_path}, timeout=60)
    rows = np.array([row.split()[1:] for row in output.splitlines() if "POINT" in row], float)
    gates = outbrake.load_track(tmp_path / "road.tscn", width_m=8).gates()
    line = shapely.LineString(np.column_stack([gates["x"], gates["y"]]))
    points = shapely.points(rows[:, 0], -rows[:, 2])
    assert len(points) == 16
    assert shapely.distance(line, points).max() < 0.02

    def ours(values):
        return np.interp(shapely.line_locate_point(line, points), gates["s"], values)

    assert ours(gates["z"]) == pytest.approx(rows[:, 1], abs=0.03)
    # Godot's frame also twists a little as a climbing curve turns.
    lean_left = rows[:, 3] * ours(gates["across_x"]) - rows[:, 5] * ours(gates["across_y"])
    assert ours(rise_to_left(gates)) == pytest.approx(-lean_left / rows[:, 4], abs=0.05)
