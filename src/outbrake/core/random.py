"""Counter-based random numbers: the same key gives the same number on any thread or device."""

from outbrake.core.kernels import kernel, single

_WORD = 0xFFFFFFFF
_MULTIPLIER = 0x45D9F3B  # under 2**31, so that no product overflows a signed 64-bit integer


@kernel
def _stir(state: int, word: int) -> int:
    state = (state + (word & _WORD) + 0x9E3779B9) & _WORD
    state = ((state >> 16) ^ state) * _MULTIPLIER & _WORD
    state = ((state >> 16) ^ state) * _MULTIPLIER & _WORD
    return (state >> 16) ^ state


@kernel
def uniform(seed: int, world: int, car: int, counter: int) -> float:
    """A number from 0 up to, but not including, 1."""
    bits = _stir(_stir(_stir(_stir(0, seed), world), car), counter)
    return single(bits >> 8) / 16777216.0
