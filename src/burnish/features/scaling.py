"""Imputing, standardising and one-hot, for the models that measure distances or add columns up."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from burnish.features.matrix import Counts, Matrix, as_float32, spread_rows
from burnish.folds import Floats
from burnish.parallel.kernels import kernel

Mask = NDArray[np.bool_]

SAMPLE_ROWS = 20_000  # enough for means, deviations and knots to settle
LEAST_SKEWNESS = 1.0  # beyond this a logarithm is worth taking, if it halves the skewness
CLIP_MARGIN = 0.5  # of the training range: a new value further out is pulled in to here
END_STEP = 0.25  # deviations; the ends of a range are rounded, as each is one row's own value
MOST_LEVELS = 32  # a category's rarer levels reach these models by target encoding
MOST_ADDED_COLUMNS = 800  # ramps and levels together, so that a wide table stays affordable
LEAST_RAMP_WIDTH = 1e-4  # deviations; knots any closer are ties


@dataclass(frozen=True)
class Scaling:
    """Gives standard scores, then missing indicators, then one-hot levels, then ramps.

    A missing number scores 0, the mean. The ramps are a piecewise linear encoding (Gorishniy and
    others, 2022): each climbs from 0 to 1 between two quantiles, so that a model can bend there.
    """

    numbers: Counts  # the columns that are numbers; the next five have an item for each
    asinh_scale: Matrix  # 0, or the size at which a skewed number turns logarithmic
    mean: Matrix
    std: Matrix
    lowest: Matrix  # standard scores are clipped to these
    highest: Matrix
    missing_columns: Counts  # the columns that get a missing indicator
    level_columns: Counts  # for each one-hot column, its category and its level's code
    levels: Matrix
    ramp_columns: Counts  # counted among the numbers
    ramp_starts: Matrix
    ramp_widths: Matrix

    def __post_init__(self) -> None:
        """Compiled code checks no index, so a damaged model file must be caught here."""
        groups = (
            (self.numbers, self.asinh_scale, self.mean, self.std, self.lowest, self.highest),
            (self.missing_columns,),
            (self.level_columns, self.levels),
            (self.ramp_columns, self.ramp_starts, self.ramp_widths),
        )
        for columns, *others in groups:
            is_flat = all(array.shape == (columns.size,) for array in (columns, *others))
            if not is_flat or columns.min(initial=0) < 0:
                raise ValueError("a scaling's arrays do not fit together")
        if self.ramp_columns.max(initial=-1) >= len(self.numbers):
            raise ValueError("a ramp names no number")

    def __call__(self, matrix: Matrix) -> Matrix:
        if matrix.shape[1] < self._n_inputs:
            raise ValueError("a scaling names a column that is not there")
        scaled = np.empty((len(matrix), len(self.sources)), np.float32)
        _scale(
            np.ascontiguousarray(matrix, np.float32),
            (self.numbers, self.missing_columns, self.level_columns, self.ramp_columns),
            (self.asinh_scale, self.mean, self.std, self.lowest, self.highest),
            (self.levels, self.ramp_starts, self.ramp_widths),
            scaled,
        )
        return scaled

    @cached_property
    def _n_inputs(self) -> int:
        return int(self.sources.max(initial=-1)) + 1

    @cached_property
    def sources(self) -> Counts:
        """The input column behind each output column."""
        ramps = self.numbers[self.ramp_columns]
        return np.concatenate([self.numbers, self.missing_columns, self.level_columns, ramps])


@kernel
def _scale(
    matrix: Matrix,
    columns: tuple[Counts, Counts, Counts, Counts],
    by_number: tuple[Matrix, Matrix, Matrix, Matrix, Matrix],
    by_added: tuple[Matrix, Matrix, Matrix],
    scaled: Matrix,
) -> None:
    numbers, missing_columns, level_columns, ramp_columns = columns
    asinh_scale, mean, std, lowest, highest = by_number
    levels, ramp_starts, ramp_widths = by_added
    zero, one = np.float32(0), np.float32(1)
    first_level = len(numbers) + len(missing_columns)
    first_ramp = first_level + len(level_columns)
    for row in range(len(matrix)):
        values, out = matrix[row], scaled[row]
        for k in range(len(numbers)):
            value = values[np.uint32(numbers[k])]
            if asinh_scale[k]:  # the C library's asinh takes five times as long as its log
                ratio = np.float64(value / asinh_scale[k])
                size = math.log(np.float32(abs(ratio) + math.sqrt(ratio * ratio + 1)))
                value = math.copysign(size, value)
            score = (value - mean[k]) / std[k]
            out[k] = min(max(zero if np.isnan(score) else score, lowest[k]), highest[k])
        missing, one_hot, ramps = out[len(numbers) :], out[first_level:], out[first_ramp:]
        for k in range(len(missing_columns)):
            missing[k] = np.isnan(values[np.uint32(missing_columns[k])])
        for k in range(len(level_columns)):
            one_hot[k] = values[np.uint32(level_columns[k])] == levels[k]
        for k in range(len(ramp_columns)):
            ramps[k] = out[np.uint32(ramp_columns[k])]
        for k in range(len(ramp_columns)):  # apart from the gather, so that it is vectorised
            ramps[k] = min(max((ramps[k] - ramp_starts[k]) / ramp_widths[k], zero), one)


def learn_scaling(matrix: Matrix, levels: Counts, unskew: bool = True, n_knots: int = 0) -> Scaling:
    """Fit a `Scaling` to training rows.

    `levels` has each column's count of levels: 0 for a number, and -1 to pass it over. `n_knots`
    is the most ramps that a number gets.
    """
    numbers = np.flatnonzero(levels == 0).astype(np.int32)
    sample = matrix[spread_rows(len(matrix), SAMPLE_ROWS)]
    values = sample[:, numbers].astype(np.float64)
    known = ~np.isnan(values)
    asinh_scale = _asinh_scale(values, known) if unskew else np.zeros(len(numbers))
    skewed = np.flatnonzero(asinh_scale)
    values[:, skewed] = np.arcsinh(values[:, skewed] / asinh_scale[skewed])
    scores, mean, std = _standardise(values, known)
    lowest = np.floor(scores.min(axis=0) / END_STEP) * END_STEP
    highest = np.ceil(scores.max(axis=0) / END_STEP) * END_STEP
    margin = CLIP_MARGIN * (highest - lowest)
    level_columns, level_codes = _common_levels(sample, levels)
    affordable_knots = (MOST_ADDED_COLUMNS - len(level_columns)) // max(len(numbers), 1)
    ramp_columns, ramp_starts, ramp_widths = _ramps(
        scores, min(n_knots, affordable_knots), lowest, highest
    )
    return Scaling(
        numbers=numbers,
        asinh_scale=as_float32(asinh_scale),
        mean=as_float32(mean),
        std=as_float32(std),
        lowest=as_float32(lowest - margin),
        highest=as_float32(highest + margin),
        missing_columns=numbers[~known.all(axis=0)],
        level_columns=level_columns,
        levels=level_codes,
        ramp_columns=ramp_columns,
        ramp_starts=ramp_starts,
        ramp_widths=ramp_widths,
    )


def _standardise(values: Floats, known: Mask) -> tuple[Floats, Floats, Floats]:
    """Standard scores with 0 where a value is missing, and each column's mean and deviation."""
    counts = known.sum(axis=0).clip(1)
    mean = np.where(known, values, 0).sum(axis=0) / counts
    centred = np.where(known, values - mean, 0)
    std = np.sqrt((centred**2).sum(axis=0) / counts)
    std[std <= 1e-7 * np.abs(mean) + 1e-30] = 1  # constant, but for float32's rounding
    return centred / std, mean, std


def _asinh_scale(values: Floats, known: Mask) -> Floats:
    """A quarter of the geometric mean for each column that `asinh` makes less skewed, or else 0.

    `asinh` is a logarithm for large values, and unlike one it takes zero and negative values.
    """
    nonzero = known & (values != 0)
    logs = np.log(np.abs(values), where=nonzero, out=np.zeros_like(values))
    scale = np.exp(logs.sum(axis=0) / nonzero.sum(axis=0).clip(1)) / 4

    def skewness(columns: Floats) -> Floats:
        scores = _standardise(columns, known)[0]
        third_moment = (scores * scores * scores).sum(axis=0) / known.sum(axis=0).clip(1)
        return as_float32(np.abs(third_moment))

    before, after = skewness(values), skewness(np.arcsinh(values / scale))
    return np.where((before > LEAST_SKEWNESS) & (after < before / 2), scale, 0)


def _common_levels(sample: Matrix, levels: Counts) -> tuple[Counts, Matrix]:
    """The column and code of each level that gets a one-hot column. Low codes are the commonest."""
    categories = np.flatnonzero(levels > 0)
    most = max(1, min(MOST_LEVELS, MOST_ADDED_COLUMNS // max(len(categories), 1)))
    kept = []
    for column in categories:
        codes = np.unique(sample[:, column])
        kept.append(codes[:1] if len(codes) == 2 else codes[codes < most])  # one flag tells two
    columns = np.repeat(categories, [len(codes) for codes in kept]).astype(np.int32)
    return columns, np.concatenate([np.empty(0, np.float32), *kept])


def _ramps(
    scores: Floats, n_knots: int, lowest: Floats, highest: Floats
) -> tuple[Counts, Matrix, Matrix]:
    """Each ramp's column, start and width, between evenly spaced quantiles."""
    if n_knots < 2:
        return np.empty(0, np.int32), np.empty(0, np.float32), np.empty(0, np.float32)
    knots = np.sort(scores, axis=0)[spread_rows(len(scores), n_knots + 1)].T
    distinct = np.diff(knots) > LEAST_RAMP_WIDTH
    knots[:, 0], knots[:, -1] = lowest, highest
    bends = distinct.sum(axis=1, keepdims=True) > 1  # a lone ramp would repeat the number
    columns, places = np.nonzero(distinct & bends)
    starts, widths = knots[columns, places], np.diff(knots)[columns, places]
    return columns.astype(np.int32), as_float32(starts), as_float32(widths)
