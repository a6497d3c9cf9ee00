"""What a server is asked for, and what it gives back."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from outbrake.bridges.scr.protocol import MAX_CLIENTS
from outbrake.core.settings import Settings

LAST_PORT = 65_535


class ServerSettings(Settings):
    host: str = Field(min_length=1, max_length=253)
    port: int = Field(ge=0, le=LAST_PORT)  # the first car's; 0 takes any that are free
    clients: int = Field(ge=1, le=MAX_CLIENTS)
    laps: int = Field(ge=1, le=1000)
    opponents: int = Field(ge=0, le=30)
    level: float = Field(ge=100, le=150)  # the best opponent's lap, in % of our fastest
    noise: bool
    seed: int = Field(ge=0, lt=2**63)
    real_time: bool
    timeout_s: float = Field(gt=0, le=86_400)

    @model_validator(mode="after")
    def _ports_fit(self) -> Self:
        if self.port + self.clients - 1 > LAST_PORT:
            raise ValueError(f"needs a port for each client, and the last is {LAST_PORT}")
        return self

    def seed_for(self, client: int, restarts: int) -> int:
        """Each client gets noise of its own, and each restart new noise."""
        return int(np.random.default_rng([self.seed, client, restarts]).integers(2**31))


class ScrCar(Settings):
    driver: str
    port: int | None  # None for an opponent
    finished: bool
    lap_times_s: tuple[float, ...]
    damage: int  # points; a car is out at 10,000
    late_ticks: int  # on which its client's answer did not come in time


class ScrRace(Settings):
    """The race that ran to its end."""

    track: str
    restarts: int
    ticks: int
    wall_s: float  # from its first frame to its last
    results: tuple[ScrCar, ...]  # in finishing order
