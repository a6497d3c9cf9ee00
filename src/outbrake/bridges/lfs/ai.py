"""Drives the game's AI cars: each report of a car is answered with its controls."""

import asyncio
import contextlib
import re
import time
from collections.abc import Collection

from lfs_insim import InSim
from lfs_insim import packets as lfs
from lfs_insim.packets import CS, AIInputVal
from lfs_insim.text import plain

from outbrake.bridges.lfs.gearbox import Inputs
from outbrake.bridges.lfs.insim import (
    INTERVAL_MS,
    STALE_S,
    Address,
    Events,
    Signal,
    connected,
    next_event,
    watched_events,
)
from outbrake.bridges.lfs.motion import Reading
from outbrake.bridges.lfs.seat import AT_REST_MPS, Seat, Team
from outbrake.bridges.lfs.traffic import Traffic
from outbrake.core.errors import OutbrakeError

STEP_S = INTERVAL_MS / 1000  # reports carry no time, but TCP loses none of them
HOLD = round(100 * STALE_S)  # in 1/100 s; the game lets go of the pedals itself if we vanish
FULL, CENTRE = 65535, 32768
SETTLING_S = 1.0  # after a restart, in which cars may still be reported where they were
TRACK_CODE = re.compile(r"[A-Z]{2}\d+R?")

TAKE_OVER = [
    AIInputVal(Input=CS.RESET_INPUTS),
    AIInputVal(Input=CS.SET_HELP_FLAGS, Value=0),
    AIInputVal(Input=CS.REPEAT_AI_INFO, Time=INTERVAL_MS // 10),
]
LET_GO = [
    AIInputVal(Input=CS.REPEAT_AI_INFO, Time=0),
    AIInputVal(Input=CS.RESET_INPUTS),
    AIInputVal(Input=CS.SET_HELP_FLAGS, Value=lfs.PIF.AUTOCLUTCH),
    AIInputVal(Input=CS.STOP_CONTROL),
]


async def drive_ai(team: Team, address: Address, only: Collection[str], grid_s: float) -> None:
    async with watched_events() as events, connected(address, events) as insim:
        field = _Field(team, insim, only, grid_s)
        insim.send.IS_TINY(ReqI=1, SubT=lfs.TINY.SST)
        insim.send.IS_TINY(ReqI=1, SubT=lfs.TINY.NPL)
        team.say(f"Connected to {address}. Waiting for {' or '.join(only) or 'AI cars'}.")
        try:
            while not field.is_parked():
                field.handle(await next_event(events))
        finally:
            if insim.connected:
                field.let_go(insim)
            else:
                await _let_go_afresh(field, address)


async def _let_go_afresh(field: "_Field", address: Address) -> None:
    """The game may have outlived the connection, with its cars still steering."""
    with contextlib.suppress(OutbrakeError):
        async with connected(address, Events()) as insim:
            field.let_go(insim)


def _encoded(inputs: Inputs) -> list[AIInputVal]:
    pedals = {
        CS.THROTTLE: inputs.throttle,
        CS.BRAKE: inputs.brake,
        CS.CLUTCH: inputs.clutch,
        CS.HANDBRAKE: inputs.handbrake,
    }
    return [
        AIInputVal(Input=CS.MSX, Value=CENTRE + round(inputs.steer * (CENTRE - 1))),
        *(AIInputVal(Input=key, Time=HOLD, Value=round(FULL * by)) for key, by in pedals.items()),
        AIInputVal(Input=CS.CHUP, Time=HOLD, Value=int(inputs.lever > 0)),
        AIInputVal(Input=CS.CHDN, Time=HOLD, Value=int(inputs.lever < 0)),
        *([AIInputVal(Input=CS.IGNITION, Value=lfs.TOGGLE.ON)] if inputs.starter else []),
    ]


class _Field:
    """The cars that may be driven, by player id."""

    def __init__(self, team: Team, insim: InSim, only: Collection[str], grid_s: float) -> None:
        self._team, self._insim, self._grid_s = team, insim, grid_s
        self._only = {name.strip().casefold() for name in only}
        self._traffic = Traffic()
        self._names: dict[int, str] = {}
        self._seats: dict[int, Seat] = {}
        self._heard_at: dict[int, float] = {}
        self._planning: asyncio.Task[dict[int, Seat]] | None = None
        self._said: set[str] = set()
        self._paused = self._wrong_track = False
        self._on_grid_s: float | None = None

    def handle(self, event: object) -> None:
        match event:
            case lfs.IS_AII() if event.PLID in self._seats and not self._paused:
                self._answer(event)
            case lfs.IS_MCI():
                self._traffic.take(event)
                self._watch_the_start(event)
            case lfs.IS_NPL() if event.NumP:  # otherwise it only asks to join
                self._welcome(event)
            case lfs.IS_PLL() | lfs.IS_PLP():
                self._traffic.forget(event.PLID)
                for by_player in self._names, self._seats, self._heard_at:
                    by_player.pop(event.PLID, None)
            case lfs.IS_RST() if not event.ReqI:
                self._on_grid_s = 0.0 if event.RaceLaps else None
                for seat in self._seats.values():
                    seat.restart()
            case lfs.IS_STA():
                self._note_state(event)
            case Signal.WATCH:
                self._release_the_silent()
                self._seat_newcomers()

    def is_parked(self) -> bool:
        return self._all_finished() and all(seat.at_rest for seat in self._seats.values())

    def let_go(self, insim: InSim) -> None:
        for player_id in self._seats:
            insim.send.IS_AIC(PLID=player_id, Inputs=LET_GO)

    def _all_finished(self) -> bool:
        return bool(self._seats) and all(seat.finished for seat in self._seats.values())

    def _answer(self, report: lfs.IS_AII) -> None:
        reading = Reading(report.OSData, report.Gear, report.RPM)
        if reading.is_sane():
            seat, held = self._seats[report.PLID], self._on_grid_s is not None
            self._traffic.show(seat.pilot, report.PLID)
            inputs = seat.drive(reading, STEP_S, held=held, stopping=self._all_finished())
            self._insim.send.IS_AIC(PLID=report.PLID, Inputs=_encoded(inputs))
            self._heard_at[report.PLID] = time.monotonic()

    def _watch_the_start(self, packet: lfs.IS_MCI) -> None:
        """InSim does not report the lights. They are green once someone else has set off."""
        if self._on_grid_s is None or self._paused:
            return
        self._on_grid_s += STEP_S * any(car.Info & lfs.CCI.FIRST for car in packet.Info)
        others = (car for car in packet.Info if car.PLID not in self._seats)
        away = self._on_grid_s > SETTLING_S and any(car.speed_mps > AT_REST_MPS for car in others)
        if away or self._on_grid_s >= self._grid_s:
            self._on_grid_s = None

    def _welcome(self, player: lfs.IS_NPL) -> None:
        name = plain(player.PName).strip()
        is_local_ai = player.PType & (lfs.PTYPE.AI | lfs.PTYPE.REMOTE) == lfs.PTYPE.AI
        if is_local_ai and (not self._only or name.casefold() in self._only):
            self._names[player.PLID] = name
        elif is_local_ai:
            self._say_once(f"{name} is left to the game.")

    def _note_state(self, state: lfs.IS_STA) -> None:
        """A track's reverse, and its other layouts, share its road but not its path."""
        self._paused = bool(state.Flags & (lfs.ISS.PAUSED | lfs.ISS.REPLAY))
        ours, theirs = self._team.track.name.upper(), state.Track
        self._wrong_track = ours != theirs and all(map(TRACK_CODE.fullmatch, (ours, theirs)))
        if self._wrong_track:
            self._say_once(
                f"The game is at {theirs}, not {ours}. Load {ours}, or use {theirs}.pth."
            )

    def _release_the_silent(self) -> None:
        """This also asks for their reports again, which a restart may have ended."""
        for player_id in self._seats:
            if time.monotonic() - self._heard_at[player_id] > STALE_S:
                self._take_over(player_id)

    def _take_over(self, player_id: int) -> None:
        self._insim.send.IS_AIC(PLID=player_id, Inputs=TAKE_OVER)
        self._heard_at[player_id] = time.monotonic()

    def _seat_newcomers(self) -> None:
        """Planning takes a moment, so it runs beside the cars that are already driving."""
        if self._planning is None:
            names = {key: name for key, name in self._names.items() if self._is_ready(key)}
            if self._team.learning:
                names = {} if self._seats else dict(list(names.items())[:1])
            if names:
                self._planning = asyncio.create_task(asyncio.to_thread(self._new_seats, names))
        elif self._planning.done():
            seats, self._planning = self._planning.result(), None
            for player_id in filter(self._is_ready, seats):
                self._seats[player_id] = seat = seats[player_id]
                self._team.seats.append(seat)
                self._take_over(player_id)
                self._team.say(f"Driving {seat.name}.")

    def _new_seats(self, names: dict[int, str]) -> dict[int, Seat]:
        return {player_id: Seat(name, self._team) for player_id, name in names.items()}

    def _is_ready(self, player_id: int) -> bool:
        """The game never drives a car again once it is taken, so it is checked first."""
        car, name = self._traffic.cars.get(player_id), self._names.get(player_id)
        if player_id in self._seats or car is None or name is None or self._wrong_track:
            return False
        if obstacle := self._team.obstacle(car.x_m, car.y_m, car.speed_mps):
            self._say_once(f"{name} {obstacle}.")
        return not obstacle

    def _say_once(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            self._team.say(message)
