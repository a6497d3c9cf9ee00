"""The options with which every command loads its track."""

from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

import outbrake

if TYPE_CHECKING:
    from outbrake.track.model import Track


@Parameter(name="*")
@dataclass(frozen=True)
class TrackOptions:
    """Goes straight after a command's track, so that a second file can follow the first."""

    right: Annotated[
        str | None,
        Parameter(help="The right edge, if TRACK is the left; or a cone map's boundaries."),
    ] = None
    _: KW_ONLY
    width: Annotated[
        float | None,
        Parameter(help="The road's width in metres, after scaling. Replaces the file's own."),
    ] = None
    reverse: Annotated[bool, Parameter(help="Drive the track the other way.")] = False
    mirror: Annotated[bool, Parameter(help="Make every left turn a right turn.")] = False
    scale: Annotated[float, Parameter(help="Multiply every length: 0.1 for a 1:10 model.")] = 1.0

    def files(self, track: str) -> list[str]:
        return [track, self.right] if self.right else [track]

    def load(self, track: str) -> "Track":
        return outbrake.load_track(
            track,
            self.right,
            width_m=self.width,
            reverse=self.reverse,
            mirror=self.mirror,
            scale=self.scale,
        )


AS_IT_IS = TrackOptions()
