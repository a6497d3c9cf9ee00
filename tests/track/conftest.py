import numpy as np
import pytest

from outbrake.formats.tracks import load_track
from outbrake.track.outline import Outline

AWKWARD = ["oval", "oval_far_origin", "oval_pinched", "open_road", "wide_hairpin", "tiny_circle"]
AWKWARD += ["figure_eight", "skid_pad"]
BUNDLED = ["highmoor", "corkwood", "thunderbowl", "pinecrest"]


@pytest.fixture(scope="session", params=AWKWARD + BUNDLED)
def any_track(request, inputs):
    name = request.param
    return load_track(name if name in BUNDLED else inputs / f"{name}.csv")


@pytest.fixture(scope="session")
def circle():
    def outline(radius=50.0, half_width=5.0, count=120, **more):
        angle = np.linspace(0, 2 * np.pi, count, endpoint=False)
        return Outline(radius * np.c_[np.cos(angle), np.sin(angle)], half_width, half_width, **more)

    return outline


@pytest.fixture(scope="session")
def winding():
    """An open road from (length, degrees turned) pieces, with a point every metre."""

    def outline(*pieces, half_width=5.0, **more):
        turns = np.concatenate([np.full(round(m), np.radians(deg) / round(m)) for m, deg in pieces])
        heading = np.cumsum(turns) - turns / 2
        xy = np.cumsum(np.r_[[[0, 0]], np.c_[np.cos(heading), np.sin(heading)]], axis=0)
        return Outline(xy, half_width, half_width, closed=False, **more)

    return outline


@pytest.fixture(scope="session")
def wild():
    """A lumpy, noisy road of any scale, often wider than its bends are round."""

    def outline(seed):
        random = np.random.default_rng(seed)
        count, closed = random.choice([14, 60, 200, 600]), bool(random.random() < 0.75)
        angle = np.linspace(0, 2 * np.pi if closed else 5, count, endpoint=False)

        def lumps(size):
            orders = np.arange(2, 8)
            waves = np.sin(np.outer(angle, orders) + random.uniform(0, 7, len(orders)))
            return np.exp(waves @ (random.uniform(0, size, len(orders)) / orders))

        xy = (
            100 * lumps(0.6)[:, None] * np.c_[np.cos(angle), random.choice([-1, 1]) * np.sin(angle)]
        )
        xy += random.normal(0, random.choice([0, 10 / count]), xy.shape)
        scale, half_width = random.choice([0.1, 1.0]), random.uniform(2, 12)
        left, right = scale * half_width * lumps(0.3), scale * half_width * lumps(0.3)
        return Outline(scale * xy, left, right, closed=closed)

    return outline
