"""TORCS's surfaces as Outbrake's."""

import re

from outbrake.formats.torcs.params import Section
from outbrake.track.surfaces import SURFACES, Surface

ASPHALT_FRICTION = 1.2  # TORCS's standard asphalt, which has a grip of 1 here
BUMP_WAVELENGTH_M = 1.0  # longer waves only rock the body, and count for less
# TORCS has no notion of loose ground or of a plain colour, so both go by a surface's name.
LOOKS = {
    "asphalt": "asphalt|tarmac|road|pit",
    "kerb": "curb|kerb",
    "concrete": "concrete|wall|cobble|pave",
    "dirt": "dirt|mud|earth|soil",
    "gravel": "gravel",
    "sand": "sand",
    "snow": "snow",
    "grass": "grass",
}
LOOSE_FRICTION = 0.75  # an unfamiliar name with less than this is drawn as grass


def surface_of(listing: Section, name: str) -> Surface:
    section = listing[name]
    friction = section.number("friction", 0.8)
    unfamiliar = "grass" if friction < LOOSE_FRICTION else "asphalt"
    kinds = (kind for kind, words in LOOKS.items() if re.search(words, name.lower()))
    look = SURFACES[next(kinds, unfamiliar)]
    wavelength = max(section.number("roughness wavelength", 1.0), BUMP_WAVELENGTH_M)
    bumps = section.number("roughness", 0.0) / 2 * BUMP_WAVELENGTH_M / wavelength
    return Surface(
        grip=min(max(friction / ASPHALT_FRICTION, 0.05), 3.0),
        loose=look.loose,
        rolling_resistance=min(max(section.number("rolling resistance", 0.001), 0.0), 0.5),
        bumps_m=min(abs(bumps), 0.5),
        colour=look.colour,
    )
