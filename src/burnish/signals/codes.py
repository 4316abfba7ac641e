"""The numbers that loggers write when they have no value."""

import numpy as np

from burnish.signals.faults import NO_FAULTS, Faults, Floats, Kind, Mask, runs
from burnish.signals.scale import sample

# With either sign: rows of nines and the ends of integer types.
NINES = (99, 99.9, 99.99, 999, 999.9, 999.99, 6999, 7999, 9999, 9999.9, 9999.99, 99999, 999999)
CODES = np.array([*NINES, 9999999, 127, 32767, 32768, 65535, 2**31, 2**32], np.float32)
HUGE = 1e30  # and the ends of float types
FAR = 2.0  # times the range of the other readings


def find_codes(values: Floats, good: Mask) -> Faults:
    """Well-known codes that lie far outside the other readings, however many they are."""
    suspects = np.flatnonzero(good & (np.abs(values) >= CODES.min()))
    sizes = np.abs(values[suspects]).clip(max=HUGE)
    suspects = suspects[np.isin(sizes.astype(np.float32), CODES) | (sizes == HUGE)]
    if not len(suspects):
        return NO_FAULTS
    coded = np.zeros(len(values), bool)
    coded[suspects] = True
    if len(others := values[good & ~coded]):
        low, high = np.quantile(others[sample(len(others))], [0.01, 0.99])
        outside = np.maximum(low - values[suspects], values[suspects] - high)
        # A set point of 100 that moves to 99 is far outside its range, but not far in size.
        coded[suspects] = outside > max(FAR * (high - low), min(abs(low), abs(high)) / FAR)
    else:
        coded[suspects] = values[suspects] < 0
    return Faults.of(*runs(coded), Kind.CODE)
