"""Works a manual clutch, a shift lever and the starter.

A pilot names the gear that it wants, and counts on a clutch that slips by itself near idle.
"""

from typing import NamedTuple

from outbrake.core.signals import Controls, Senses

LEVER_PATIENCE_S = 0.4  # a gear that has not gone in by then is refused
LEVER_REST_S = 0.03  # between presses, so that the game sees two of them
REFUSAL_S = 2.0  # before a refused gear is tried again
UPSHIFT_RELEASE_S, DOWNSHIFT_RELEASE_S = 0.04, 0.12  # the second is gentle on the driven wheels
RUNNING_RPM = 200.0
STARTER_PRESS_S, STARTER_PERIOD_S = 0.15, 1.5
SETTLING_S, SETTLED = 0.25, 0.01  # revs that change by less than this share in that time are idle
LONGEST_LISTEN_S = 3.0
CLUTCH_OPEN, CLUTCH_SHUT = 1.1, 1.7  # times idle


class Inputs(NamedTuple):
    """What hands and feet do. The defaults are everything released."""

    steer: float = 0.0  # 1 is full lock to the right, as in the game
    throttle: float = 0.0
    brake: float = 0.0
    clutch: float = 0.0
    handbrake: float = 0.0
    lever: int = 0  # 1 is held up, -1 down
    starter: bool = False


RELEASED = Inputs()


class Gearbox:
    def __init__(self) -> None:
        self.idle_rpm: float | None = None
        self._listened_s = self._settling_s = self._settling_rpm = self._stalled_s = 0.0
        self._lever = self._from_gear = self._refused_gear = 0
        self._lever_s = self._refusal_s = 0.0
        self._clutch, self._shift_clutch, self._release_s = 0.0, 0.0, UPSHIFT_RELEASE_S

    def engaged(self, reported: int) -> int:
        """The gear to show the pilot: a shift may pass through neutral on its way."""
        on_the_way = self._lever and reported == 0 and self._from_gear + self._lever != 0
        return self._from_gear if on_the_way else reported

    def work(self, controls: Controls, senses: Senses, step_s: float) -> Inputs:
        rpm, gear, wanted = float(senses.rpm), int(senses.gear), int(controls.gear)
        self._refusal_s -= step_s
        if self._refusal_s > 0 and wanted == self._refused_gear:
            wanted = gear
        self._move_lever(gear, wanted, step_s)
        self._shift_clutch = max(self._shift_clutch - step_s / self._release_s, 0.0)
        if wanted != gear:
            self._shift_clutch = 1.0
            self._release_s = UPSHIFT_RELEASE_S if wanted > gear else DOWNSHIFT_RELEASE_S
        self._stalled_s = self._stalled_s + step_s if rpm < RUNNING_RPM else 0.0
        if self.idle_rpm is None and not self._stalled_s:
            self._listen_for_idle(rpm, step_s)
        clutch = _pedal(controls.clutch)
        self._clutch = max(clutch, self._shift_clutch, self._against_stalling(rpm))
        lift = 1.0 if self.idle_rpm is None else max(self._shift_clutch - clutch, 0.0)
        return Inputs(
            steer=_pedal(-controls.steer) - _pedal(controls.steer),
            throttle=_pedal(controls.throttle) * (1.0 - lift),
            brake=_pedal(controls.brake),
            clutch=self._clutch,
            handbrake=_pedal(controls.handbrake),
            lever=self._lever,
            starter=0 < self._stalled_s % STARTER_PERIOD_S < STARTER_PRESS_S,
        )

    def _move_lever(self, gear: int, wanted: int, step_s: float) -> None:
        direction = (wanted > gear) - (wanted < gear)
        self._lever_s += step_s
        if not self._lever:
            if direction and self._clutch == 1.0 and self._lever_s > LEVER_REST_S:
                self._lever, self._lever_s, self._from_gear = direction, 0.0, gear
        elif gear != self._from_gear or direction == -self._lever:
            self._lever, self._lever_s = 0, 0.0
        elif self._lever_s > LEVER_PATIENCE_S:
            self._lever, self._lever_s = 0, 0.0
            self._refused_gear, self._refusal_s = wanted, REFUSAL_S

    def _listen_for_idle(self, rpm: float, step_s: float) -> None:
        """The game does not say where an engine idles, so it is left alone until it does."""
        self._listened_s += step_s
        self._settling_s += step_s
        if abs(rpm - self._settling_rpm) > SETTLED * rpm:
            self._settling_s, self._settling_rpm = 0.0, rpm
        if self._settling_s > SETTLING_S or self._listened_s > LONGEST_LISTEN_S:
            self.idle_rpm = rpm

    def _against_stalling(self, rpm: float) -> float:
        if self.idle_rpm is None:
            return 1.0
        return _pedal((CLUTCH_SHUT - rpm / self.idle_rpm) / (CLUTCH_SHUT - CLUTCH_OPEN))


def _pedal(value: float) -> float:
    """From 0 to 1, and 0 for NaN."""
    return min(float(value), 1.0) if value > 0 else 0.0
