"""The neutral description of a track that every reader produces and `build_track` consumes."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, Self

from numpy.typing import ArrayLike
from pydantic import Field, model_validator

from outbrake.core.settings import Settings
from outbrake.track.surfaces import Surface

MAX_WIDTH_M = 500.0

Hand = Literal["left", "right"]


class Verge(Settings):
    """What lies beside the road. Whatever is left out is generated."""

    kerb_m: float | None = Field(default=None, ge=0, le=MAX_WIDTH_M)  # 0 for no kerb
    runoff_m: float | None = Field(default=None, ge=0, le=MAX_WIDTH_M)  # from the edge to the wall
    surface: str | None = None  # of the run-off


class Finish(Settings):
    """The road's surface and its verges."""

    surface: str | None = None
    bumps_m: float | None = Field(default=None, ge=0, le=0.5)  # replaces the surface's own
    verges: Verge | None = None  # both sides
    left: Verge | None = None
    right: Verge | None = None


class Stretch(Finish):
    """The finish of part of the track. On a loop it may span the start line."""

    from_m: float = Field(default=0.0, ge=0)
    to_m: float | None = Field(default=None, ge=0)  # the end of the track if left out


class Post(Settings):
    """A round obstacle."""

    at_m: float = Field(ge=0)
    offset_m: float = Field(
        default=0.0, ge=-MAX_WIDTH_M, le=MAX_WIDTH_M
    )  # to the left of the centre line
    radius_m: float = Field(gt=0, le=MAX_WIDTH_M)


class PitLayout(Settings):
    """Where the pit lane goes. Whatever is left out is chosen to fit."""

    enabled: bool = True
    side: Hand | None = None
    entry_m: float | None = Field(default=None, ge=0)
    exit_m: float | None = Field(default=None, ge=0)
    speed_limit_kph: float | None = Field(default=None, gt=0, le=500)
    boxes: int = Field(default=20, ge=1, le=200)  # fewer if the lane is too short
    width_m: float | None = Field(default=None, ge=0.01, le=MAX_WIDTH_M)
    movable: bool = False  # if it does not fit, move it or leave it out rather than refuse

    @model_validator(mode="after")
    def _has_both_ends(self) -> Self:
        if (self.entry_m is None) != (self.exit_m is None):
            raise ValueError("needs both entry_m and exit_m, or neither")
        return self


class GridLayout(Settings):
    pole_side: Hand | None = None  # the inside of the first corner if left out
    columns: Literal[1, 2] = 2
    spacing_m: float | None = Field(default=None, ge=0.01)  # slot to slot; else follows the car


@dataclass(frozen=True, eq=False)
class Outline:
    """Centre points in driving order, from the start line. Per-point values may be scalars.

    Distances along the track are in metres along the centre line, seen from above.
    """

    xy: ArrayLike  # rows of x, y in metres
    width_left: ArrayLike  # m from the centre line to each edge; NaN if the loader must be told
    width_right: ArrayLike
    closed: bool | None = None  # inferred from the points if left out
    name: str = "track"
    height: ArrayLike = 0.0  # m; NaN leaves a point to the smooth profile through the others
    banking: ArrayLike = 0.0  # rad; positive raises the right edge, to suit a left-hand bend
    across: ArrayLike = math.nan  # rad; the heading from right edge to left, if not square
    recorded: bool = False  # the points may be noisy, and may cover several laps
    smooth: bool | None = None  # curve between the points; if left out, only where they are sparse
    exact_heights: bool = False  # heights and banking have no noise, so sharp crests are kept
    surfaces: Mapping[str, Surface] = field(default_factory=dict)  # beside the built-in ones
    stretches: tuple[Stretch, ...] = ()  # later ones override earlier ones
    obstacles: tuple[Post, ...] = ()
    pit: PitLayout | None = None
    grid: GridLayout = field(default_factory=GridLayout)
    splits_m: tuple[float, ...] | None = None  # where each timing split after the first begins
    source: str = ""  # the file, for messages
    lines: ArrayLike | None = None  # each point's line in that file
