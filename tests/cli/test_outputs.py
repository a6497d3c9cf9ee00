"""No output may replace a file that an input brings in with it."""

import pytest

from outbrake import OutbrakeError
from outbrake.cli.outputs import check_outputs

VEHICLE = '{"v_max": 70, "length": 4, "width": 2, "mass": 900, "dragcoeff": 1, "curvlim": 0.1}'
FILES = {
    **dict.fromkeys(("a_left.csv", "a_right.csv", "scan.png", "old.csv", "car/ggv.csv"), "1,2"),
    "map.yaml": "image: scan.png",
    "car/ax_max_machines.csv": "1,2",
    "car/racecar.ini": f"[GENERAL_OPTIONS]\nveh_params = {VEHICLE}",
}


@pytest.mark.parametrize(
    ("given", "companion"),
    [
        ("a_left.csv", "a_right.csv"),
        ("map.yaml", "scan.png"),
        ("car", "car/ggv.csv"),
        ("car/racecar.ini", "car/ggv.csv"),
        ("car/ggv.csv", "car/ax_max_machines.csv"),
    ],
)
def test_an_inputs_companion_is_not_replaced(tmp_path, given, companion):
    (tmp_path / "car").mkdir()
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    inputs = [str(tmp_path / given), "gt", ""]
    check_outputs([tmp_path / "old.csv"], inputs, plot=None)
    with pytest.raises(OutbrakeError, match="already uses"):
        check_outputs([tmp_path / companion], inputs, plot=None)
