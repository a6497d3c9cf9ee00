"""A TORCS car as one of Outbrake's, following the formulas of TORCS's own physics."""

import contextlib
import math
import re
from pathlib import Path
from typing import Any

import numpy as np

from outbrake.car.chassis import AIR_DENSITY, RPM
from outbrake.car.spec import Car
from outbrake.core.errors import OutbrakeError
from outbrake.core.files import PathLike
from outbrake.core.settings import validated
from outbrake.formats.torcs.install import installed_file, shared_file
from outbrake.formats.torcs.params import Section, read_params
from outbrake.formats.torcs.tyres import tyres_of

CAR_DEPTH = 2  # cars/<name>/<name>.xml
AXLES = ("Front", "Rear")
DRIVEN = {"RWD": "rear", "FWD": "front", "4WD": "all"}
DIFFERENTIAL_LOCKS = {"FREE": 0.0, "SPOOL": 1.0}
LIMITED_SLIP_LOCK = 0.4
FUEL_KG_PER_KWH = 0.36  # at a consumption factor of 1; TORCS's litre weighs a kilogram
# Forces over speed squared.
BODY_DRAG = 0.645  # per m² of drag area
WING_DRAG = 1.23  # per m² that the wing shows to the wind
WING_LIFT_TO_DRAG = 4.0


def read_torcs_car(source: PathLike) -> Car:
    is_named = str(source).lower().startswith("torcs:")
    path = installed_file("car", str(source).partition(":")[2]) if is_named else Path(source)
    file = read_params(path)
    if not file["Car"].values:
        raise OutbrakeError(f"{path}: is not a TORCS car, as it has no section 'Car'.")
    _fill_from_category(file, path)
    values = {
        "name": path.stem,
        "body": _body(file),
        "engine": _engine(file),
        "drivetrain": _drivetrain(file),
        "brakes": _brakes(file),
        "aero": _aero(file),
        "tyres": tyres_of(*(_corner(file, axle, "Wheel") for axle in AXLES)),
        "suspension": _suspension(file),
    }
    return validated(Car, values, f"{path}, as an Outbrake car")


def _fill_from_category(file: Section, path: Path) -> None:
    """A car leaves some values to its category. Away from TORCS, they take TORCS's defaults."""
    name, category = file["Car"].text("category"), None
    if re.fullmatch(r"[\w-]{1,100}", name):
        with contextlib.suppress(OutbrakeError):
            category = shared_file(f"categories/{name}.xml", path, CAR_DEPTH)
    if category:
        file.fill_from(read_params(category))


def _corner(file: Section, axle: str, part: str) -> Section:
    """Cars here are the same on both sides, so the left one stands for its axle."""
    return file[f"{axle} Left {part}"]


def _axle_positions(file: Section) -> tuple[float, float]:
    front, rear = (file[f"{axle} Axle"].number("xpos") for axle in AXLES)
    if front <= rear:
        file["Front Axle"].refuse("is not ahead of the rear axle. Correct its 'xpos'.")
    return front, rear


def _body(file: Section) -> dict[str, Any]:
    car, steer = file["Car"], file["Steer"]
    mass = car.positive("mass")
    length, width = car.positive("body length", 4.7), car.positive("body width", 1.9)
    front, rear = _axle_positions(file)
    track = sum(
        abs(file[f"{axle} {side} Wheel"].number("ypos")) / 2
        for axle in AXLES
        for side in ("Left", "Right")
    )
    inertia = mass * (width**2 + (car.number("mass repartition coefficient", 1) * length) ** 2) / 12
    return {
        "mass_kg": mass,
        "length_m": max(car.number("overall length", length), front - rear),
        "width_m": max(car.number("overall width", width), track),
        "wheelbase_m": front - rear,
        "track_m": track,
        "cg_height_m": car.number("GC height", 0.5),
        "front_weight": car.number("front-rear weight repartition", 0.5),
        "yaw_inertia_kgm2": inertia,
        "steering_lock_deg": math.degrees(steer.number("steer lock", 0.43)),
        "steering_rate_degps": math.degrees(steer.number("max steer speed", 1.0)),
    }


def _engine(file: Section) -> dict[str, Any]:
    engine = file["Engine"]
    curve = sorted((row.number("rpm"), row.number("Tq")) for row in engine["data points"].children)
    idle, limiter = engine.number("tickover", 150.0), engine.number("revs limiter", 800.0)
    if len(curve) < 2 or limiter <= idle:
        engine.refuse("needs two or more data points, and a revs limiter above its tickover.")
    speeds = np.unique([idle, limiter, *(speed for speed, _ in curve if idle < speed < limiter)])
    torques = np.interp(speeds, *np.transpose(curve)).clip(1e-3)
    return {
        "rpm": (speeds / RPM).tolist(),
        "torque_nm": torques.tolist(),
        "inertia_kgm2": engine.number("inertia", 0.2423),
        "braking": min(engine.number("brake coefficient", 0.33) * torques[-1] / torques.max(), 1),
        "tank_kg": file["Car"].number("fuel tank", 80.0),
        "fuel_kg_per_kwh": FUEL_KG_PER_KWH * engine.number("fuel cons factor", 1.0),
    }


def _drivetrain(file: Section) -> dict[str, Any]:
    layout = file["Drivetrain"].text("type", "RWD")
    if layout not in DRIVEN:
        file["Drivetrain"].refuse(f"has the type {layout!r:.40}. Use {', '.join(DRIVEN)}.")
    axle = file["Front Differential" if layout == "FWD" else "Rear Differential"]
    chain = [axle, file["Central Differential"]] if layout == "4WD" else [axle]
    gears = [gear for gear in file["Gearbox"]["gears"].children if gear.number("ratio", 0.0) > 0]
    if not gears:
        file["Gearbox"].refuse("has no forward gears. Add them.")
    efficiency = np.mean([gear.number("efficiency", 1.0) for gear in gears])
    return {
        "driven": DRIVEN[layout],
        "gears": sorted({gear.number("ratio") for gear in gears}, reverse=True),
        "final_drive": math.prod(part.number("ratio", 1.0) for part in chain),
        "differential_lock": DIFFERENTIAL_LOCKS.get(axle.text("type"), LIMITED_SLIP_LOCK),
        "efficiency": efficiency * math.prod(part.number("efficiency", 1.0) for part in chain),
        "shift_time_s": file["Gearbox"].number("shift time", 0.2),
    }


def _brakes(file: Section) -> dict[str, Any]:
    system = file["Brake System"]
    pressure = system.positive("max pressure", 1e6)
    share = min(max(system.number("front-rear brake repartition", 0.5), 0.0), 1.0)

    def torque(axle: str) -> float:
        """Of both wheels: twice the disc's radius, times the pad's grip."""
        brake = _corner(file, axle, "Brake")
        grip = pressure * brake.positive("piston area", 0.002) * brake.positive("mu", 0.3)
        return brake.positive("disk diameter", 0.2) * grip

    front, rear = share * torque("Front"), (1 - share) * torque("Rear")
    return {"torque_nm": front + rear, "front_bias": front / (front + rear)}


def _aero(file: Section) -> dict[str, Any]:
    body, (front, rear) = file["Aerodynamics"], _axle_positions(file)
    clearance = 3 * sum(_corner(file, axle, "Wheel").number("ride height", 0.2) for axle in AXLES)
    ground_effect = 2 * math.exp(-3 * clearance**4)
    drag = BODY_DRAG * body.number("Cx", 0.4) * body.number("front area", 2.5)
    on_front = ground_effect * body.number("front Clift", 0.0)
    downforce = on_front + ground_effect * body.number("rear Clift", 0.0)
    for wing in (file[f"{axle} Wing"] for axle in AXLES):
        wing_drag = WING_DRAG * wing.number("area", 0.0) * math.sin(wing.number("angle", 0.0))
        drag += abs(wing_drag)
        downforce += WING_LIFT_TO_DRAG * wing_drag
        on_front += WING_LIFT_TO_DRAG * wing_drag * (wing.number("xpos", 0) - rear) / (front - rear)
    return {
        "drag_area_m2": 2 * drag / AIR_DENSITY,
        "downforce_area_m2": 2 * max(downforce, 0.0) / AIR_DENSITY,
        "front_downforce": min(max(on_front / downforce, 0.0), 1.0) if downforce > 0 else 0.5,
    }


def _suspension(file: Section) -> dict[str, Any]:
    values = {}
    for axle in AXLES:
        unit, end = _corner(file, axle, "Suspension"), axle.lower()
        leverage = unit.number("bellcrank", 1.0) ** 2
        damping = (unit.number("slow bump", 0.0) + unit.number("slow rebound", 0.0)) / 2
        values[f"spring_{end}_npm"] = leverage * unit.number("spring", 175_000.0)
        values[f"damper_{end}_nspm"] = max(leverage * damping, 1.0)
        # A bar pushes by the difference between two wheels, which in a roll is twice one's travel.
        values[f"anti_roll_{end}_npm"] = 2 * file[f"{axle} Anti-Roll Bar"].number("spring", 0.0)
    return values
