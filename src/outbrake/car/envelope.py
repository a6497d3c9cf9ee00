"""The grip envelope: all that a planner needs to know of a car."""

from dataclasses import dataclass

import numpy as np

from outbrake.core.records import Floats

SPEED_ROWS = 257


@dataclass(frozen=True, eq=False)
class Envelope:
    """Accelerations in m/s² that a car can hold, tabled at evenly spaced speeds from standstill.

    The tables are for flat, smooth asphalt. Elsewhere the three tyre limits are multiplied by

        grip * ((press + downforce * v²) / (g + downforce * v²)) ** load_exponent

    where `press` is the acceleration that pushes the car into the road (g on the flat). With
    `along` and `across` the accelerations that the tyres must supply, the car holds on while

        (along / traction) ** traction_exponent + (across / lateral) ** traction_exponent <= 1

    and likewise under braking. `along` is also at most `drive`. Drag acts outside these limits.
    Tyres corner at an angle to the path, so `along` must also overcome a drag of

        cornering_drag * across² / lateral

    with `lateral` scaled as above. It costs a real car about 1% of a lap, so planners include it.
    """

    name: str
    width_m: float
    length_m: float
    top_speed_mps: float  # the last row of the tables; never exceeded
    lateral: Floats
    braking: Floats
    traction: Floats
    drive: Floats  # what the engine can supply in the best gear
    drag: Floats  # air and rolling resistance
    downforce: float = 0.0  # m/s² per (m/s)²
    load_exponent: float = 1.0  # below 1, as tyres give less than they are loaded
    braking_exponent: float = 2.0  # 2 is an ellipse, 1 a diamond
    traction_exponent: float = 2.0
    braking_falloff: float = 0.0  # less grip moves less load, so these two limits are further
    traction_falloff: float = 0.0  # multiplied by `with_less_grip`
    cornering_drag: float = 0.0  # about 0.06 for racing tyres
    max_curvature: float = np.inf  # 1/m, from the steering lock
    loose_grip: float = 1.0  # these two go to `track.locate.grip_on`
    bump_sensitivity: float = 0.0

    @property
    def speeds_mps(self) -> Floats:
        return np.linspace(0.0, self.top_speed_mps, len(self.lateral))


def point_mass() -> Envelope:
    """A 1,200 kg, 350 kW disc with a friction circle of 1.4 g, for comparing line solvers."""
    mass, power, drag, top_speed = 1200.0, 350e3, 0.75, 100.0
    speeds = np.linspace(0.0, top_speed, SPEED_ROWS)
    grip = np.full(SPEED_ROWS, 1.4 * 9.81)
    return Envelope(
        name="point-mass",
        width_m=2.0,
        length_m=2.0,
        top_speed_mps=top_speed,
        lateral=grip,
        braking=grip,
        traction=grip,
        drive=power / mass / np.maximum(speeds, 1.0),
        drag=drag / mass * speeds**2,
    )
