"""SCR's text, against Python's own formatting and a real server's datagrams."""

import ast
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from outbrake.bridges.scr.protocol import Action, Readings
from outbrake.bridges.scr.text import Message

SIZES = st.floats(1e-20, 1e20) | st.sampled_from([1e-4, 9.9999996e-5, 999999.6, 1e5, 200.0, 1.0])


@given(st.lists(st.tuples(SIZES, st.booleans()), min_size=7, max_size=7))
def test_numbers_are_written_as_c_writes_them_and_read_back(draws):
    values = [float(f"{size:.5e}") * (-1) ** negative for size, negative in draws]
    sent, received = Message(Action), Message(Action)
    sent.values[:] = [size * (-1) ** negative for size, negative in draws]
    rounded = [float(word) for word in re.findall(rb" (.*?)\)", bytes(sent.written()))]
    assert rounded == pytest.approx(list(sent.values), rel=5.01e-6)
    sent.values[:] = values
    groups = (
        f"({name} {value:g})" for name, value in zip(Action.__annotations__, values, strict=True)
    )
    assert bytes(sent.written()) == "".join(groups).encode() + b"\0"
    assert received.parse(bytes(sent.written())) == 0b1111111
    assert list(received.values) == pytest.approx(values, rel=1e-12)


@pytest.mark.parametrize(
    ("datagram", "steer"),
    [
        (b"(steer -.5)", -0.5),
        (b"( steer\t+2.5E-1 )\r\n\0", 0.25),
        (b"(name x)(gear (steer 1.)", 1.0),
        (b"(steer 0.5 0.7)", 0.5),
        (b"(steer 1e999)", 0.0),
        (b"(steer nan)", None),
        (b"(steer 0,5)", None),
        (b"(steer 0.5", None),
        (b"(steering 0.5)(steer)(steer -)", None),
    ],
)
def test_only_sound_groups_are_taken(datagram, steer):
    action = Message(Action)
    action.values[:] = 9
    assert bool(action.parse(datagram)) == (steer is not None)
    assert list(action.values) == [9, 9, 9, 9 if steer is None else steer, 9, 9, 9]


@given(st.lists(st.sampled_from([b"(", b")", b"steer ", b"track ", b"e", b"9" * 400, b"-", b". "])))
def test_any_bytes_leave_finite_numbers(pieces):
    for message in Message(Action), Message(Readings):
        message.parse(b"".join(pieces))
        assert np.isfinite(message.values).all()


@pytest.mark.real_data
def test_a_real_servers_frames_are_read_and_written_back_to_the_byte(shared):
    lines = (shared / "data/torcs/scr_capture.txt").read_text().splitlines()
    frames = [ast.literal_eval(line[3:]) for line in lines if line.startswith("S> b'(")]
    assert len(frames) > 20
    for frame in frames:
        readings = Message(Readings)
        assert readings.parse(frame) == 2**19 - 1
        assert bytes(readings.written()) == frame[: frame.index(b"(x ")] + b"\0"
