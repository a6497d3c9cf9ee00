"""The rates at which the tiers run."""

from outbrake.core.kernels import single

PHYSICS_HZ = 200
CONTROL_HZ = 50
TICK = single(1 / CONTROL_HZ)  # s
TICKS_PER_DECISION = 5
DECISION_TIME = single(TICKS_PER_DECISION / CONTROL_HZ)  # s between tactical decisions
