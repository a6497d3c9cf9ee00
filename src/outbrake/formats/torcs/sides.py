"""What lies beside each segment of a track: a border, then a side strip out to the barrier."""

from dataclasses import dataclass

from outbrake.formats.torcs.params import Section


@dataclass(frozen=True)
class Roadside:
    border_m: float = 0.0
    border_style: str = "plan"  # or curb, or wall
    border_surface: str = "grass"
    start_m: float = 0.0  # the strip's width at each end of the segment
    end_m: float = 0.0
    surface: str = "grass"
    follows_banking: bool = False

    def strip_m(self, share: float) -> float:
        return self.start_m + share * (self.end_m - self.start_m)


Roadsides = dict[str, list[Roadside]]  # by side, then segment


def roadsides(main: Section, segments: list[Section], side: str, version: int) -> list[Roadside]:
    """One for each segment. Values start as the main track's and last until they are changed."""
    strip = _part(main, side, "side", version)
    tilted = strip.text("banking type" if version >= 4 else "type", "level") != "level"
    found = [Roadside(follows_banking=tilted)]
    for section in (main, *segments):
        last = found[-1]
        border, strip = (_part(section, side, part, version) for part in ("border", "side"))
        start = strip.number("start width", last.end_m)
        end = strip.number("width", start)
        found.append(
            Roadside(
                border.number("width", last.border_m),
                border.text("style", last.border_style),
                border.text("surface", last.border_surface),
                start,
                end if section is main else strip.number("end width", end),
                strip.text("surface", last.surface),
                tilted,
            )
        )
    return found[2:]


def _part(section: Section, side: str, part: str, version: int) -> Section:
    """Version 4 has subsections such as `Left Side`, where 3 has keys such as `lside width`."""
    if version >= 4:
        return section[f"{side} {part}".title()]
    return section.prefixed(f"{side[0]}{part} ")
