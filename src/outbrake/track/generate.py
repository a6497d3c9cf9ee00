"""Seeded circuits and stages, for training and for property tests.

A short tour of scattered points never crosses itself. Some of its sides gain chicanes, esses or
hairpins, and then each of its vertices is rounded into a corner.
"""

import numpy as np
import shapely
from numpy.random import Generator

from outbrake.core.records import Floats
from outbrake.track.curves import (
    blurred,
    distances_along,
    norm,
    resampled,
    to_left,
    turn,
)
from outbrake.track.outline import Outline, Stretch

STAGE_EVERY = 5  # seeds 4, 9, 14 and so on are stages, unless a kind is asked for
CIRCUIT_WIDTHS_M, STAGE_WIDTHS_M = (9.0, 15.0), (6.5, 9.0)
CIRCUIT_VERTICES, STAGE_VERTICES = (5, 18), (12, 30)
STAGE_SURFACES = {"gravel": 0.45, "asphalt": 0.25, "dirt": 0.2, "snow": 0.1}  # and their chances

# In road widths.
VERTEX_SPACINGS = (14.0, 30.0)
RADII = (1.4, 30.0)
MIN_RADIUS = 1.1
CLEARANCE = 2.2  # between the centre lines of different parts
START_STRAIGHT = 16.0
STEP = 0.3
HILL_LENGTHS = (8.0, 25.0)
WIDTH_CHANGE_LENGTH = 12.0
BANKING_LENGTH = 2.5
# What a side may gain: vertices as (along, aside) from its middle.
FEATURES = (
    ((-3.5, 0), (-1, 1.6), (1, 1.6), (3.5, 0)),  # a bus stop
    ((-2, -1), (2, 1)),  # a chicane
    ((-9, 0), (-4.5, 2), (0, -1), (4.5, 2), (9, 0)),  # esses
    ((-4, 0), (-1.7, 11), (1.7, 11), (4, 0)),  # out to a hairpin and back
)

FEATURE_CHANCE = 0.35
SPIRAL_CHANCE = 0.4  # that a corner tightens or opens
SPIRAL_RATIOS = (1.8, 3.2)  # between such a corner's way in and its way out
MAX_TURN = np.radians(160)
MAX_GRADIENTS = {True: 0.08, False: 0.13}  # of a circuit, and of a stage
WIDTH_CHANGE = 0.15
MAX_BANKING = np.radians(12)
BANKED_CHANCE = 0.3
CORNER_POINTS = 40


def random_outline(seed: int, closed: bool | None = None) -> Outline:
    """The same seed always gives the same track."""
    usual = seed % STAGE_EVERY != STAGE_EVERY - 1
    closed = usual if closed is None else closed
    random = np.random.default_rng([seed, closed])
    width = random.uniform(*(CIRCUIT_WIDTHS_M if closed else STAGE_WIDTHS_M))
    plan = _plan(random, closed)
    count = len(plan)
    climb = _waves(random, count, random.uniform(*HILL_LENGTHS))
    steepest = np.abs(np.diff(climb)).max() / STEP
    height = climb * MAX_GRADIENTS[closed] * random.uniform(0.1, 1) / steepest
    half_width = (1 + WIDTH_CHANGE * _waves(random, count, WIDTH_CHANGE_LENGTH)) / 2
    surface = random.choice(list(STAGE_SURFACES), p=list(STAGE_SURFACES.values()))
    kind = "" if closed == usual else "circuit:" if closed else "stage:"
    return Outline(
        xy=(plan - plan[0]) * width,
        width_left=half_width * width,
        width_right=half_width * width,
        closed=closed,
        name=f"random:{kind}{seed}",
        height=(height - height.min()) * width,
        banking=_banking(random, plan, closed),
        stretches=() if closed else (Stretch(surface=str(surface)),),
    )


def _plan(random: Generator, closed: bool) -> Floats:
    """A valid centre line, in road widths."""
    while True:
        count = int(random.integers(*(CIRCUIT_VERTICES if closed else STAGE_VERTICES)))
        vertices = _with_features(random, _tour(random, count))
        loop = _rounded(random, vertices)
        if loop is None:
            continue
        plan = loop if closed else loop[: int(len(loop) * random.uniform(0.6, 0.85))]
        if _keeps_clear(plan, closed):
            return plan


def _tour(random: Generator, count: int) -> Floats:
    """Scattered points in an order that no reversal shortens, the longest side first."""
    aspect = random.uniform(1, 1.7)
    size = random.uniform(*VERTEX_SPACINGS) * np.sqrt(count)
    spare = random.random((4 * count, 2)) @ [size * aspect, 1j * size / aspect]
    points = spare[:1]
    for tries in np.array_split(spare[1:], count - 1):  # the loneliest of a few spreads them out
        points = np.append(points, tries[np.abs(tries[:, None] - points).min(axis=1).argmax()])
    while True:
        after = np.roll(points, -1)
        sides = np.abs(after - points)
        swapped = np.abs(points[:, None] - points) + np.abs(after[:, None] - after)
        saving = np.triu(sides[:, None] + sides - swapped, 2)
        if saving.max() < 1e-6:
            break
        first, last = np.unravel_index(saving.argmax(), saving.shape)
        points[first + 1 : last + 1] = points[first + 1 : last + 1][::-1].copy()
    points = np.roll(points, -sides.argmax()) * np.exp(2j * np.pi * random.random())
    return np.column_stack([points.real, random.choice([-1, 1]) * points.imag])


def _with_features(random: Generator, tour: Floats) -> Floats:
    vertices = [tour[:1]]
    for start, end in zip(tour[1:], np.roll(tour, -1, axis=0)[1:], strict=True):
        vertices.append(start[None])
        feature = np.array(FEATURES[random.integers(len(FEATURES))]) * random.uniform(1, 1.4)
        length = norm(end - start)
        if random.random() < FEATURE_CHANCE and length > 2 * feature[-1, 0] + 8 * MIN_RADIUS:
            along = (end - start) / length
            axes = np.array([along, random.choice([-1, 1]) * to_left(along)])
            vertices.append((start + end) / 2 + feature @ axes)
    return np.vstack(vertices)


def _rounded(random: Generator, vertices: Floats) -> Floats | None:
    """A loop from the first side, with a conic at each vertex; None if one would be too tight."""
    sides = np.roll(vertices, -1, axis=0) - vertices
    lengths = norm(sides)
    onward = sides / lengths[:, None]
    inward = np.roll(onward, 1, axis=0)
    half_turn = np.abs(turn(inward, onward)) / 2
    radii = RADII[0] * (RADII[1] / RADII[0]) ** random.random(len(vertices))
    legs = np.maximum(radii * np.tan(half_turn), 1.0)
    free = lengths - START_STRAIGHT * (np.arange(len(lengths)) == 0)
    if free[0] <= 0 or 2 * half_turn.max() > MAX_TURN:
        return None
    # Each side is shared between its two corners, in proportion to how far they turn.
    need = np.tan(half_turn) + 0.05
    share = 0.98 * free * need / (need + np.roll(need, -1))
    room = np.array([np.roll(0.98 * free - share, 1), share])
    spiral = random.uniform(*SPIRAL_RATIOS, room.shape) ** (
        random.random(room.shape) < SPIRAL_CHANCE / 2
    )
    before, after = np.minimum(np.minimum(legs, room.min(axis=0)) * spiral, room)
    # A conic with this weight is a circle's arc if its two legs are equal.
    t = np.linspace(0, 1, CORNER_POINTS)[:, None]
    early, late = (1 - t) ** 2, t**2
    total = early + late + 2 * t * (1 - t) * np.cos(half_turn)
    arcs = (late * after)[..., None] * onward - (early * before)[..., None] * inward
    points = (vertices + arcs / total[..., None]).transpose(1, 0, 2).reshape(-1, 2)
    start = points[CORNER_POINTS - 1] + 0.6 * (points[CORNER_POINTS] - points[CORNER_POINTS - 1])
    loop = resampled(np.vstack([start, np.roll(points, -CORNER_POINTS, axis=0), start]), STEP)
    return loop if np.abs(_curvature(loop)).max() < 1 / MIN_RADIUS else None


def _curvature(plan: Floats) -> Floats:
    chords = np.diff(plan, axis=0)
    return np.pad(turn(chords[:-1], chords[1:]) / norm(chords[1:]), 1)


def _keeps_clear(plan: Floats, closed: bool) -> bool:
    points, s = shapely.points(plan), distances_along(plan)
    first, second = shapely.STRtree(points).query(points, "dwithin", CLEARANCE)
    by_road = np.abs(s[first] - s[second])
    by_road = np.minimum(by_road, s[-1] - by_road) if closed else by_road
    return bool(by_road.max() < 2 * CLEARANCE)


def _waves(random: Generator, count: int, length: float) -> Floats:
    """A smooth profile from -1 to 1 at most, which changes over about `length`."""
    noise = random.normal(size=count)
    noise[-1] = noise[0]
    waves = blurred(noise, length / 2 / STEP, closed=True)
    waves -= waves.mean()
    return np.asarray(waves / np.abs(waves).max())


def _banking(random: Generator, plan: Floats, closed: bool) -> Floats:
    most = MAX_BANKING * random.random() * (random.random() < BANKED_CHANCE)
    lean = np.tanh(_curvature(plan) * RADII[1] / 2)
    return np.asarray(most * blurred(lean, BANKING_LENGTH / STEP, closed))
