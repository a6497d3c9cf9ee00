"""The commands for Live For Speed."""

import dataclasses
import signal
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import App, Parameter

import outbrake
from outbrake.cli.commands import Json
from outbrake.cli.outputs import check_outputs

if TYPE_CHECKING:
    from outbrake.bridges.lfs.drive import DriverLaps

lfs = App(name="lfs", help="Drive cars in Live For Speed.")

PathFile = Annotated[str, Parameter(help="The .pth file of the layout that the game has loaded.")]
Host = Annotated[
    str,
    Parameter(help="Where the game runs. Any admin password is read from OUTBRAKE_LFS_PASSWORD."),
]


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Driving:
    car: Annotated[
        str | None, Parameter(help="A profile saved by --learn, or any car's name or file.")
    ] = None
    learn: Annotated[
        Path | None, Parameter(help="Learn the car first, and save it in this .toml file.")
    ] = None
    length_m: Annotated[float, Parameter(help="Of the car to learn.")] = 4.4
    width_m: Annotated[float, Parameter(help="Of the car to learn.")] = 1.9
    laps: Annotated[
        int | None, Parameter(help="Stop after so many timed laps. Otherwise press Ctrl-C.")
    ] = None


NOTHING_GIVEN = Driving()


@lfs.command
def ai(
    track: PathFile,
    /,
    *,
    driving: Driving = NOTHING_GIVEN,
    only: Annotated[
        tuple[str, ...], Parameter(help="Drive just the AI driver of this name. May be repeated.")
    ] = (),
    grid_wait: Annotated[
        float, Parameter(help="Seconds to wait on the grid if no other car sets off first.")
    ] = 10.0,
    host: Host = "127.0.0.1",
    port: Annotated[int, Parameter(help="As typed in the game after /insim.")] = 29999,
    json: Json = False,
) -> None:
    """Drive the game's AI cars over InSim."""
    options = _begin(track, driving)
    drivers = outbrake.drive_lfs_ai(
        track, only=only, grid_wait_s=grid_wait, host=host, port=port, **options
    )
    _show(drivers, json)


@lfs.command
def player(
    track: PathFile,
    /,
    *,
    driving: Driving = NOTHING_GIVEN,
    listen: Annotated[str, Parameter(help="The address that the game sends to.")] = "127.0.0.1",
    outsim_port: Annotated[int, Parameter(help="As in the game's cfg.txt.")] = 30000,
    outgauge_port: Annotated[int, Parameter(help="As in the game's cfg.txt.")] = 30001,
    id: Annotated[int, Parameter(help="OutSim ID and OutGauge ID in cfg.txt.")] = 0,
    host: Host = "127.0.0.1",
    port: Annotated[int | None, Parameter(help="InSim's port, to see other cars.")] = None,
    json: Json = False,
) -> None:
    """Drive the player's car from OutSim and OutGauge, through a virtual controller."""
    options = _begin(track, driving)
    options |= {"outsim_port": outsim_port, "outgauge_port": outgauge_port, "feed_id": id}
    _show(outbrake.drive_lfs_player(track, listen=listen, host=host, port=port, **options), json)


@lfs.command
def controls() -> None:
    """Work each control of the virtual controller in turn, to assign it in the game."""
    try:
        outbrake.show_lfs_controls()
    except EOFError:
        sys.exit("Error: this command needs a terminal in which to press Enter.")


def _begin(track: str, driving: Driving) -> dict[str, Any]:
    check_outputs([driving.learn], inputs=[track], plot=None)
    for name in {"SIGTERM", "SIGHUP", "SIGBREAK"} & set(signal.Signals.__members__):
        signal.signal(signal.Signals[name], lambda *_: signal.raise_signal(signal.SIGINT))
    return dataclasses.asdict(driving) | {"say": _say}


def _say(message: str) -> None:
    print("".join(filter(str.isprintable, message)), file=sys.stderr)  # names come from the game


def _show(drivers: list["DriverLaps"], as_json: bool) -> None:
    from outbrake.cli import printing

    if as_json:
        printing.print_json({"drivers": [dataclasses.asdict(driver) for driver in drivers]})
        return
    for driver in drivers:
        best = f", best {min(driver.lap_times_s):.2f} s" if driver.lap_times_s else ""
        printing.print_lines(f"{driver.name}: {len(driver.lap_times_s)} timed lap(s){best}")
