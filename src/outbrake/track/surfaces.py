"""Named surfaces: the built-in ones, and the settings of a track's own."""

from pydantic import Field

from outbrake.core.settings import Settings


class Surface(Settings):
    grip: float = Field(default=1.0, ge=0.05, le=3)  # 1 is dry racing asphalt
    loose: float = Field(default=0.0, ge=0, le=1)  # how far grip depends on the tyre's tread
    rolling_resistance: float = Field(default=0.0, ge=0, le=0.5)  # force per unit load
    bumps_m: float = Field(default=0.0, ge=0, le=0.5)  # typical height; costs stiff cars most grip
    colour: str = Field(default="#3d4046", pattern="^#[0-9a-fA-F]{6}$")


SURFACES = {
    "asphalt": Surface(),
    "concrete": Surface(grip=0.95, bumps_m=0.002, colour="#85878a"),
    "kerb": Surface(grip=0.97, bumps_m=0.004, colour="#d8322c"),
    "gravel": Surface(grip=0.6, loose=1, rolling_resistance=0.02, bumps_m=0.01, colour="#a8916b"),
    "dirt": Surface(grip=0.65, loose=0.8, rolling_resistance=0.015, bumps_m=0.01, colour="#8a6a48"),
    "grass": Surface(grip=0.55, loose=0.6, rolling_resistance=0.04, bumps_m=0.01, colour="#4f8a3f"),
    "sand": Surface(grip=0.55, loose=1, rolling_resistance=0.12, bumps_m=0.01, colour="#d6c08d"),
    "snow": Surface(grip=0.35, loose=1, rolling_resistance=0.03, bumps_m=0.005, colour="#e9eef3"),
    "ice": Surface(grip=0.15, colour="#bfe0ee"),
}
