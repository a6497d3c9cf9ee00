"""Caution over crests, where a sprung car stays light for longer than the road's shape says."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from outbrake.car.envelope import Envelope
from outbrake.core.records import Floats
from outbrake.line.model import Line
from outbrake.line.physics import relative_load
from outbrake.line.speed import road_demands

LINGERING = 4.0  # car lengths for which the lightness lasts
CAUTION = 0.6  # the load lost over a crest is counted this much again


def trust_over_crests(line: Line, envelope: Envelope, at_m: Floats) -> Floats:
    """A factor on the car's grip at each of these distances along the track."""
    press = road_demands(line.path, line.speed_mps)[1]
    load = relative_load(line.speed_mps**2, press, envelope.downforce).clip(0.2, 1.0)
    stations = round(LINGERING * envelope.length_m / line.path.step_m)
    lately = sliding_window_view(np.pad(load, (stations, 0), "edge"), stations + 1).min(axis=1)
    return np.asarray(np.interp(at_m, line.path.track_s_m, 1 - CAUTION * (1 - lately)))
