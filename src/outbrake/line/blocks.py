"""Statistics of short runs of spans, so that each part of a track is solved at its own pace."""

import numpy as np

from outbrake.core.records import Floats

BLOCK_SPANS = 64


class Blocks:
    """Results are per span and vary smoothly, because a jump in step length would kink the line."""

    def __init__(self, spans: int) -> None:
        count = max(1, spans // BLOCK_SPANS)
        self._block, within = np.divmod(np.arange(spans) * count, spans)
        self._firsts = np.flatnonzero(within < count)
        self._sizes = np.diff(self._firsts, append=spans)
        t = within / spans
        self._blend = t * t * (3 - 2 * t)

    def lower_bound(self, values: Floats) -> Floats:
        """At most the least value in each span's block."""
        least = np.minimum.reduceat(values, self._firsts)
        return self._spread(np.minimum(least, np.roll(least, 1)))

    def mean(self, values: Floats) -> Floats:
        means = np.add.reduceat(values, self._firsts) / self._sizes
        return self._spread((means + np.roll(means, 1)) / 2)

    def _spread(self, at_starts: Floats) -> Floats:
        change = np.roll(at_starts, -1) - at_starts
        spread: Floats = at_starts[self._block] + change[self._block] * self._blend
        return spread
