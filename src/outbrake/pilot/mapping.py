"""Maps a loop from one lap of glimpses."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from outbrake.core.errors import OutbrakeError
from outbrake.core.records import Array, Floats
from outbrake.driver.profile import Profile
from outbrake.pilot.mapping_glimpse import Glimpse
from outbrake.pilot.mapping_plan import Draft, Lap
from outbrake.pilot.mapping_relief import relief_of
from outbrake.track.outline import Outline, PitLayout, Stretch, Verge

NAME = "Mapped track"
MOST_SAG = 0.002  # knot spacings between a chord and the centre line
MOST_SKEW = 0.002  # rad by which the heading may stray from a straight blend of two points'
LEAST_STEP = 0.01  # car lengths from one glimpse that is used to the next
RUN_OFF = 0.25  # car widths; range finders do not show walls, so one is supposed to be this near


def map_lap(log: Array[Glimpse], length_m: float, profile: Profile) -> Outline:
    """`log` covers at least a lap, from anywhere. The start line is put at the origin."""
    glimpses = np.asarray(log)
    distances = np.unwrap(glimpses["s"], period=length_m) - glimpses["s"][0]
    steps = np.floor(np.maximum.accumulate(distances) / (LEAST_STEP * 2 * profile.half_length))
    onward = np.flatnonzero(np.diff(steps, prepend=-1))
    if distances.max() < length_m or (glimpses["ranges"][onward, 0] > 0).mean() < 0.5:
        raise OutbrakeError("The track cannot be mapped without a lap that is mostly on the road.")
    draft = Draft(Lap(glimpses, distances, onward, length_m), profile)
    draft.fit()
    heights, tilts = relief_of(draft, profile)

    along = _points_along(draft, -glimpses["s"][0] % length_m)
    centre = draft.centre - draft.centre[-1] * draft.node_m / length_m
    points = np.interp(along, draft.node_m, centre)
    headings = np.interp(along, draft.node_m, draft.headings)
    points = (points - points[0]) * np.exp(-1j * headings[0])
    left, right = (np.interp(along, draft.knot_m, _joined(side)) for side in draft.widths)
    verge = Verge(kerb_m=0.0, runoff_m=RUN_OFF * 2 * float(profile.half_width))
    return Outline(
        xy=np.column_stack([points.real, points.imag]),
        width_left=left,
        width_right=right,
        closed=True,
        name=NAME,
        height=np.interp(along, draft.knot_m, heights),
        banking=-np.arctan(np.interp(along, draft.knot_m, tilts)),
        across=headings - headings[0] + np.pi / 2,
        smooth=False,
        exact_heights=True,
        stretches=(Stretch(verges=verge),),
        pit=PitLayout(enabled=False),
    )


def _points_along(draft: Draft, start_m: float) -> Floats:
    """Distances round the draft from the start line, closer where it bends or begins to."""
    curvature = np.gradient(draft.headings, draft.node_m)
    for_sag = np.sqrt(np.abs(curvature) / (8 * MOST_SAG * draft.spacing))
    for_skew = np.sqrt(np.abs(np.gradient(curvature, draft.node_m)) / (8 * MOST_SKEW))
    density = gaussian_filter1d(np.maximum(for_sag, for_skew), 1.0)
    density = density.clip(1 / draft.spacing, 1 / draft.node_m[1])
    counts = np.insert(np.cumsum(density[1:] * draft.node_m[1]), 0, 0.0)
    evenly = np.linspace(0.0, counts[-1], round(counts[-1]), endpoint=False)
    evenly = (evenly + np.interp(start_m, draft.node_m, counts)) % counts[-1]
    return np.asarray(np.interp(evenly, counts, draft.node_m))


def _joined(values: Floats) -> Floats:
    """With the two ends drawn together over a few knots."""
    fading = (1 - np.arange(len(values)) / 8).clip(0)
    return np.asarray(values + (values[-1] - values[0]) / 2 * (fading - fading[::-1]))
