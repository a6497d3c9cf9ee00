"""Generated tracks by name: `random:SEED`, `random:circuit:SEED` and `random:stage:SEED`."""

import re

from outbrake.core.errors import OutbrakeError
from outbrake.track.generate import random_outline
from outbrake.track.outline import Outline


def read_random_track(name: str) -> Outline:
    found = re.fullmatch(r"(?:(circuit|stage):)?([0-9]{1,19})", name.strip().lower())
    if not found:
        raise OutbrakeError(
            f"random:{name:.40}: needs a whole number from 0, of up to 19 digits, as in random:7, "
            "random:circuit:7 or random:stage:7."
        )
    kind, seed = found.groups()
    return random_outline(int(seed), closed=kind == "circuit" if kind else None)
