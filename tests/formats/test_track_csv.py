import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from outbrake.core.errors import OutbrakeError
from outbrake.formats.tracks import load_track, read_outline

ROWS = [(1000.5, 0.0, 3.0, 4.5), (1100.25, 0.0, 3.0, 4.5), (1200.0, -20.125, 3.5, 4.0)]


@pytest.fixture
def saved(tmp_path):
    def save(text, name="road.csv"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return save


def table(row="{0},{1},{2},{3}", header="", end="\n", mark="."):
    return header + "".join(row.format(*values).replace(".", mark) + end for values in ROWS)


@pytest.mark.parametrize(
    ("name", "closed", "length_m"),
    [("oval", True, 491), ("open_road", False, 218), ("figure_eight", True, 914)],
)
def test_length_and_closure(inputs, name, closed, length_m):
    track = load_track(inputs / f"{name}.csv")
    assert (track.closed, track.length_m) == (closed, pytest.approx(length_m, abs=0.6))


@pytest.mark.parametrize("name", ["oval_spreadsheet", "oval_repeats"])
def test_untidy_copies_give_the_same_track(inputs, name):
    assert (
        load_track(inputs / f"{name}.csv").sectors == load_track(inputs / "oval.csv").sectors
    ).all()


def test_map_coordinates_are_kept(inputs):
    near, far = (load_track(inputs / f"{name}.csv").gates() for name in ("oval", "oval_far_origin"))
    assert far["y"] - 5_334_000 == pytest.approx(near["y"], abs=1e-6)
    assert far["across_x"] == pytest.approx(near["across_x"], abs=1e-6)


@pytest.mark.parametrize(
    "text",
    [
        table(),
        table(header="\ufeff# x_m, y_m, w_tr_right_m, w_tr_left_m\r\n", end="\r\n"),
        table(header="Club circuit, 2024\n\n,,,\n", end=",\n\n"),
        table("{0}\t{1}\t{2}\t{3}", mark=","),
        table("{0}  {1} {2} {3}", header="# x y right left\n"),
        table("{0} {1} {2} {3}", mark=","),
        table('"{0}","{1}","{2}","{3}"', mark=","),
        table('"{0:,}",{1},{2},{3}'),
        table("{0:_.3f};{1};{2};{3}", mark=",").replace("_", "."),
        table("{0:_.3f};{1};{2};{3}", mark=",").replace("_", "\u00a0").replace("-", "\u2212"),
        table("{0:e},{1:E},+{2},{3}"),
        table("{3},pits,{1},{0},{2}", header='"Width left (m)",Note,Y,X,RIGHT\nm,,m,m,m\n'),
        table("{0},{1},7,{2},{3}"),
        table("1,{0},{1},{2},{3}", header="#,x,y,right,left\n", end="\n# a remark\n"),
    ],
)
def test_tables_as_people_save_them(saved, text):
    outline = read_outline(saved(text))
    assert np.c_[outline.xy, outline.width_right, outline.width_left].tolist() == list(
        map(list, ROWS)
    )


def test_total_width_heights_and_banking(saved):
    assert read_outline(saved(table("{0},{1},{2}"))).width_left.tolist() == [1.5, 1.5, 1.75]
    assert load_track(saved(table("{0},{1},7,{2},{3}"))).gates()["z"] == pytest.approx(7)
    banked = read_outline(saved(table("{0},{1},{2},45", header="x,y,width,banking_deg\n")))
    assert banked.banking == pytest.approx(np.pi / 4)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("x,y,width\n", "no rows of numbers"),
        ("0,0,5,5\n", "too few points"),
        ("0,oops,5,5\n" + table(), "line 1, column 2: 'oops' is not a number"),
        (table() + "#REF!,0,5,5\n", "line 4, column 1: '#REF!' is not a number"),
        (table() + "1300,0,5\n", "line 4, column 4: a value is missing"),
        (table() + "1300,0,5,-5\n", "line 4: a width is negative"),
        (table() + "\n1190,-19,5,5\n1400,0,5,5\n", "line 3: the track doubles back"),
        (table(header="x,y,right,left\n") + "1300,5,0,5,5\n", "line 5: has more values"),
        (table("{0},{1}"), "how wide.*--width.*--right"),
        (table("{0},{1},{2}", header="x,y,z\n"), "how wide the road is"),
        (table("{0},{1},{2}", header="x_ft,y_ft,width_ft\n"), "x_ft.* are not known"),
        (table(header="x,y,width,Width\n"), "two columns for width"),
        pytest.param("0,0,5,5\n" * 300_000, "limit of 250,000 lines", id="too long"),
    ],
)
def test_faults_are_named(saved, text, message):
    with pytest.raises(OutbrakeError, match=rf"road\.csv.*{message}"):
        load_track(saved(text))


def test_a_value_that_is_not_a_number_names_its_line(inputs):
    with pytest.raises(OutbrakeError, match=r"oval_nan\.csv, line 32"):
        load_track(inputs / "oval_nan.csv")


def test_unknown_names_and_kinds_of_file(saved):
    with pytest.raises(OutbrakeError, match="Did you mean highmoor"):
        load_track("highmore")
    with pytest.raises(OutbrakeError, match="not a known kind of track file"):
        load_track(saved("text", "road.docx"))


@given(
    at=st.integers(0, 1300),
    cut=st.integers(0, 40),
    noise=st.text('0123456789.,;-e"#\n ', max_size=6),
)
def test_a_damaged_file_loads_or_is_refused(inputs, tmp_path_factory, at, cut, noise):
    text, path = (inputs / "tiny_circle.csv").read_text(), tmp_path_factory.mktemp("t") / "road.csv"
    path.write_text(text[:at] + noise + text[at + cut :])
    try:
        assert np.isfinite(load_track(path).gates()["wall_left"]).all()
    except OutbrakeError as error:
        assert "road.csv" in str(error)


@pytest.mark.parametrize(
    ("header", "height_m", "banking_deg"),
    [
        ("x,y,width,elevation_ft", 6.096, 0),
        ("x,y,width,Altitude\nm,m,m,feet", 6.096, 0),
        ("x,y,width,Height (metres)", 20, 0),
        ("x,y,width,Bank angle (°)", 0, 20),
        ("x,y,width,banking\nm,m,m,deg", 0, 20),
        ("x,y,width,speed_ft", 0, 0),
    ],
)
def test_units_of_height_and_banking(saved, header, height_m, banking_deg):
    outline = read_outline(saved(table("{0},{1},{2},20", header=header + "\n")))
    assert outline.height == pytest.approx(height_m)
    assert np.degrees(outline.banking) == pytest.approx(banking_deg)


@pytest.mark.parametrize(
    ("column", "cure"),
    [("banking", "banking_deg"), ("Bank (%)", "angle"), ("z_mm", "metres"), ("left_ft", "metres")],
)
def test_a_column_that_shapes_the_road_is_never_dropped(saved, column, cure):
    header = f"x,y,width,{column}\n"
    with pytest.raises(OutbrakeError, match=f"column '{column[:4]}.*{cure}"):
        read_outline(saved(table("{0},{1},{2},20", header=header)))
    assert read_outline(saved(table("{0},{1},{2},0", header=header))).banking == 0


def test_width_does_not_discard_what_may_be_heights(saved):
    with pytest.raises(OutbrakeError, match=r"column 3.*x_m,y_m,z_m"):
        load_track(saved(table("{0},{1},{2}")), width_m=8)
    for text in table("{0},{1},5"), table("{0},{1},{2}", header="x,y,width\n"), table():
        assert load_track(saved(text), width_m=8).width_m == pytest.approx(8)
