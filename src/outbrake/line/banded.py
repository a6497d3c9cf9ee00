"""Symmetric positive definite systems in which each span couples only a few nearby unknowns."""

import math

import numpy as np

from outbrake.core.kernels import entry_point
from outbrake.core.records import Floats, Integers

PIVOT_FLOOR = 1e-13  # share of its first value below which rounding has eaten a pivot


class BandedSystem:
    """A sum of outer products of short rows, held as its Cholesky factor.

    `columns[k, span]` is the unknown that entry k of a span's rows refers to. Taking the unknowns
    alternately from the two ends folds a loop's wrap-around into a plain band.
    """

    def __init__(self, columns: Integers, size: int, closed: bool) -> None:
        index = np.arange(size)
        self._rank = np.minimum(2 * index, 2 * (size - index) - 1) if closed else index
        self._columns = np.ascontiguousarray(self._rank[columns])
        self._width = int(np.ptp(self._columns, axis=0).max())
        # Entry [i, j] of the matrix is at [i + width, j - i + width]. With `width` idle rows at
        # the top, the kernels need no special case for the first unknowns.
        self._band = np.empty((size + self._width, self._width + 1))
        self._blocks = np.zeros((len(columns), *columns.shape))

    def factor(self, terms: list[tuple[Floats, Floats]], diagonal: float) -> None:
        """Become `diagonal` times the identity, plus a weighted sum of outer products.

        Each term is rows as [row, entry, span], and their weights as [row, span].
        """
        self._blocks.fill(0.0)
        for rows, weights in terms:
            _add_products(self._blocks, np.ascontiguousarray(rows), np.ascontiguousarray(weights))
        self._band.fill(0.0)
        self._band[:, -1] = diagonal
        _factor(self._band, self._columns, self._blocks)

    def solve(self, right_side: Floats) -> Floats:
        """Solve for a right side that is given span by span, as [entry, span]."""
        size = len(self._band)
        sums = np.bincount(self._columns.ravel() + self._width, right_side.ravel(), size)
        values = sums.astype(float, copy=False)
        _substitute(self._band, values)
        return values[self._rank + self._width]


@entry_point
def _add_products(blocks: Floats, rows: Floats, weights: Floats) -> None:
    """Add to the lower triangle of each span's block, [entry, entry, span]."""
    for row in range(rows.shape[0]):
        for first in range(rows.shape[1]):
            for second in range(first + 1):
                for span in range(rows.shape[2]):
                    product = rows[row, first, span] * rows[row, second, span]
                    blocks[first, second, span] += weights[row, span] * product


@entry_point
def _factor(band: Floats, columns: Integers, blocks: Floats) -> None:
    """Add the blocks to `band` and replace it by its factor, with the diagonal inverted."""
    width = band.shape[1] - 1
    for span in range(columns.shape[1]):
        for first in range(len(columns)):
            for second in range(first + 1):
                one, other = columns[first, span], columns[second, span]
                place = max(one, other) + width, width - abs(one - other)
                band[place] += blocks[first, second, span]
    for row in range(width, len(band)):
        pivot = band[row, width]
        floor = PIVOT_FLOOR * pivot
        for column in range(width):
            above, shift = row - width + column, width - column
            value = band[row, column]
            for k in range(column):
                value -= band[row, k] * band[above, k + shift]
            value *= band[above, width]
            band[row, column] = value
            pivot -= value * value
        band[row, width] = 1.0 / math.sqrt(max(pivot, floor))


@entry_point
def _substitute(band: Floats, values: Floats) -> None:
    width = band.shape[1] - 1
    for row in range(width, len(band)):
        value = values[row]
        for column in range(width):
            value -= band[row, column] * values[row - width + column]
        values[row] = value * band[row, width]
    for row in range(len(band) - 1, width - 1, -1):
        value = values[row] * band[row, width]
        values[row] = value
        for column in range(width):
            values[row - width + column] -= band[row, column] * value
