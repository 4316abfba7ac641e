"""A model as a function of dense points, in which each of the user's columns owns some coordinates.

To ask what a model would say if a cell were different, one column's coordinates are swapped for
another row's. No text is parsed again, and the model's answer at a row's own point is unchanged.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import cycle

import numpy as np
import polars as pl

from burnish.features.matrix import Counts, Features, Matrix, as_float32
from burnish.folds import Floats
from burnish.model.ensemble import Ensemble, FoldModel
from burnish.model.pipeline import CHUNK_CELLS, THREADED_ROWS, Pipeline
from burnish.parallel.blas import single_threaded
from burnish.parallel.threads import cores, spans, thread_map


@dataclass(frozen=True, eq=False)
class PointSpace:
    """A point is a row's features, and then its word scores.

    A model reads words only through each fold's ridge weights. So their products with those
    weights, the word scores, stand exactly for a text's thousands of sparse columns.
    """

    pipeline: Pipeline

    @property
    def n_columns(self) -> int:
        """How many columns the model reads."""
        return len(self.pipeline.columns)

    @property
    def n_features(self) -> int:
        """How many of a point's coordinates are features."""
        return len(self.pipeline.extraction.levels)

    @cached_property
    def owners(self) -> Counts:
        """For each coordinate, the place in `pipeline.columns` of the column that it comes from."""
        extraction, source_of = self.pipeline.extraction, self.pipeline.recipe.source_of
        place = {name: at for at, name in enumerate(self.pipeline.columns)}
        of_columns = np.array([place[source_of(name)] for name in extraction.columns])
        of_words = [
            np.full(weights.shape[1], place[source_of(name)])
            for name, weights in zip(extraction.worded, self._word_weights, strict=True)
        ]
        return np.concatenate([of_columns[extraction.sources], *of_words]).astype(np.int32)

    def points(self, table: pl.DataFrame) -> Matrix:
        """The points of a clean table, shape (rows, coordinates)."""
        return self.from_features(self.pipeline.extraction(table))

    def from_features(self, features: Features) -> Matrix:
        """The points of rows whose features are already extracted."""
        blocks = zip(features.words, self._word_weights, strict=True)
        scores = [block @ weights for block, weights in blocks]
        return np.hstack([features.matrix, *scores], dtype=np.float32)

    def answers(self, points: Matrix) -> Floats:
        """The model's values or probabilities at the points, shape (points, outputs)."""
        n_threads = min(cores(), len(points) // THREADED_ROWS)
        chunks = spans(len(points), max(n_threads, points.size // CHUNK_CELLS))
        return self._answers([(self._ensemble, points[span]) for span in chunks])

    def quick_answers(self, points: Matrix, together: int = 1) -> Floats:
        """As `answers`, with the folds' models taking turns, so only a mean of many is the model's.

        Each run of `together` points is answered by one fold.
        """
        n_rounds = max(cores(), points.size // (CHUNK_CELLS * len(self._folds)))
        runs = spans(len(points) // together, n_rounds * len(self._folds))
        chunks = (points[run.start * together : run.stop * together] for run in runs)
        return self._answers(list(zip(cycle(self._folds), chunks)))

    def _answers(self, tasks: list[tuple[Ensemble, Matrix]]) -> Floats:
        def answer(task: tuple[Ensemble, Matrix]) -> Floats:
            ensemble, points = task
            matrix = np.ascontiguousarray(points[:, : self.n_features])
            return ensemble(Features(matrix, tuple(self.word_scores(points))))

        with single_threaded():
            return self.pipeline.target_spec.restore(np.vstack(thread_map(answer, tasks)))

    def word_scores(self, points: Matrix) -> list[Matrix]:
        """For each column of free text, its scores, shape (points, folds × encoded outputs)."""
        if not self._word_weights:
            return []
        return np.split(points[:, self.n_features :], len(self._word_weights), axis=1)

    def level_means(self, points: Matrix) -> Matrix:
        """Each category's target encoding, shape (points, categories, encoded outputs)."""
        first = self.pipeline.ensemble.fold_models[0].encoding
        level_ids = points[:, first.categories].astype(np.intp) + first.offsets
        return self._means.take(level_ids, axis=0, mode="clip")

    @cached_property
    def categories(self) -> Counts:
        """The coordinates that are the codes of levels."""
        return self.pipeline.ensemble.fold_models[0].encoding.categories

    @cached_property
    def _means(self) -> Matrix:
        """Folds may list many classes in different orders, so only one output is averaged."""
        by_fold = [model.encoding.means for model in self.pipeline.ensemble.fold_models]
        return as_float32(np.mean(by_fold, axis=0)) if by_fold[0].shape[1] == 1 else by_fold[0]

    @cached_property
    def _word_weights(self) -> list[Matrix]:
        """For each column of free text, every fold's weights side by side."""
        ridges = [model.encoding.ridge for model in self.pipeline.ensemble.fold_models]
        by_fold = [ridge.word_weights for ridge in ridges if ridge]
        return [np.hstack(weights) for weights in zip(*by_fold, strict=True)]

    @cached_property
    def _ensemble(self) -> Ensemble:
        """The ensemble, with each fold's word weights changed to pick out its own word scores."""
        ensemble = self.pipeline.ensemble
        if not self._word_weights:
            return ensemble
        identity = np.eye(self._word_weights[0].shape[1], dtype=np.float32)
        pickers = np.split(identity, len(ensemble.fold_models), axis=1)

        def picking(model: FoldModel, picker: Matrix) -> FoldModel:
            assert model.encoding.ridge
            weights = (np.ascontiguousarray(picker),) * len(self._word_weights)
            ridge = replace(model.encoding.ridge, word_weights=weights)
            return replace(model, encoding=replace(model.encoding, ridge=ridge))

        return replace(ensemble, fold_models=tuple(map(picking, ensemble.fold_models, pickers)))

    @cached_property
    def _folds(self) -> list[Ensemble]:
        ensemble = self._ensemble
        return [replace(ensemble, fold_models=(model,)) for model in ensemble.fold_models]
