"""The keys of Outbrake's own track file."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from outbrake.core.settings import Settings
from outbrake.track.outline import MAX_WIDTH_M, Finish, GridLayout, PitLayout, Post, Stretch
from outbrake.track.points import MAX_COORDINATE_M, MAX_POINTS, MIN_WIDTH_M
from outbrake.track.surfaces import Surface

MAX_ENTRIES = 10_000  # of pieces, stretches or obstacles
MAX_PIECE_M = 1e6


class Section(Settings):
    """The road's cross-section at a point, or along a piece."""

    width_m: float | None = Field(default=None, ge=MIN_WIDTH_M, le=MAX_WIDTH_M)
    height_m: float | None = Field(default=None, ge=-MAX_COORDINATE_M, le=MAX_COORDINATE_M)
    banking_deg: float = Field(default=0.0, ge=-60, le=60)


class Point(Section):
    x_m: float
    y_m: float
    width_left_m: float | None = Field(default=None, ge=0, le=MAX_WIDTH_M)
    width_right_m: float | None = Field(default=None, ge=0, le=MAX_WIDTH_M)
    across_deg: float | None = None  # from the right edge to the left, if every point has it

    @model_validator(mode="before")
    @classmethod
    def _from_list(cls, value: Any) -> Any:
        if not isinstance(value, list):
            return value
        if len(value) not in (2, 3):
            raise ValueError("should be [x_m, y_m], [x_m, y_m, height_m] or a table")
        return dict(zip(("x_m", "y_m", "height_m"), value, strict=False))


class Piece(Section, Finish):
    """A straight or an arc. `height_m` is reached at its end."""

    straight_m: float | None = Field(default=None, gt=0, le=MAX_PIECE_M)
    left_deg: float | None = Field(default=None, gt=0, le=720)
    right_deg: float | None = Field(default=None, gt=0, le=720)
    radius_m: float | None = Field(default=None, gt=0, le=MAX_PIECE_M)
    end_radius_m: float | None = Field(default=None, gt=0, le=MAX_PIECE_M)  # makes it a spiral

    @model_validator(mode="after")
    def _is_one_shape(self) -> Self:
        if [self.straight_m, self.left_deg, self.right_deg].count(None) != 2:
            raise ValueError("needs exactly one of straight_m, left_deg and right_deg")
        if self.straight_m is None and self.radius_m is None:
            raise ValueError("is an arc, and needs radius_m")
        if self.straight_m is not None and (self.radius_m or self.end_radius_m):
            raise ValueError("is a straight, and takes no radius")
        return self


class Start(Settings):
    """Where the first piece begins."""

    x_m: float = 0.0
    y_m: float = 0.0
    height_m: float = 0.0
    heading_deg: float = 0.0  # anticlockwise from +x


class TrackFile(Finish):
    format_version: Literal[1]
    name: str | None = Field(default=None, min_length=1, max_length=100)
    closed: bool | None = None
    width_m: float = Field(ge=MIN_WIDTH_M, le=MAX_WIDTH_M)
    points: tuple[Point, ...] = Field(default=(), max_length=MAX_POINTS)
    smooth: bool | Literal["auto"] = True  # a spline through the points, or straight lines
    exact_heights: bool = False
    pieces: tuple[Piece, ...] = Field(default=(), max_length=MAX_ENTRIES)
    start: Start | None = None
    surfaces: dict[str, Surface] = Field(default_factory=dict, max_length=100)
    stretches: tuple[Stretch, ...] = Field(default=(), max_length=MAX_ENTRIES)
    obstacles: tuple[Post, ...] = Field(default=(), max_length=MAX_ENTRIES)
    splits_m: tuple[float, ...] | None = Field(default=None, max_length=100)
    pit: PitLayout | None = None
    grid: GridLayout = Field(default_factory=GridLayout)

    @model_validator(mode="after")
    def _has_one_layout(self) -> Self:
        if bool(self.points) == bool(self.pieces):
            raise ValueError("needs either points or pieces, and not both")
        if self.points and self.start:
            raise ValueError("start is for pieces; points give their own positions")
        return self
