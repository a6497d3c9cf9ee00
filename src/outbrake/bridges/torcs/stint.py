"""One outing of the pilot in TORCS, and a race with the practice before it."""

from dataclasses import dataclass
from pathlib import Path

from outbrake.bridges.torcs.event import OUR_ROBOT, Event
from outbrake.bridges.torcs.host import Host
from outbrake.bridges.torcs.orders import DEBRIEF_FILE, Debrief, Orders
from outbrake.bridges.torcs.standings import Standing

STARTING_S = 300.0  # allowed for the first run on a machine, which compiles the driver
CAR_LAP_S = 5.0  # allowed for each lap of each car: several times what the longest track takes


@dataclass(frozen=True)
class Stint:
    own: Standing
    field: tuple[Standing, ...]
    debrief: Debrief
    home: Path  # until the host's next race


def run_stint(host: Host, event: Event, orders: Orders, time_limit_s: float | None) -> Stint:
    limit_s = time_limit_s or STARTING_S + CAR_LAP_S * event.laps * len(event.entrants)
    field, home = host.run(event, orders.model_dump_json(), time_limit_s=limit_s)
    own = next(one for one in field if one.robot == OUR_ROBOT)
    return Stint(own, field, Debrief.model_validate_json((home / DEBRIEF_FILE).read_bytes()), home)


def alone(event: Event, **changes: object) -> Event:
    own = tuple(one for one in event.entrants if one.robot == OUR_ROBOT)
    return event.model_copy(update={"entrants": own, **changes})


def practise(
    host: Host, event: Event, orders: Orders, laps: int, time_limit_s: float | None
) -> tuple[Standing | None, Orders]:
    """How practice went, and the orders for the race with its lessons added.

    The car keeps the fuel that it will start the race with, however long it practises.
    """
    if not laps:
        return None, orders
    learning = orders.but(practising=True, recording=False, fuel_laps=event.laps)
    stint = run_stint(host, alone(event, laps=laps, burns_fuel=False), learning, time_limit_s)
    return stint.own, orders.but(lessons=stint.debrief.lessons)
