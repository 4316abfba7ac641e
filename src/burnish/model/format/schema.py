"""The schema of `model.json` in the current format: all that predicting needs.

Every name and tag here is part of the file. To change one in a released format, raise `VERSION`
and add a migration. The classes that the records build say what each field means.
"""

from dataclasses import replace
from typing import Annotated, Any, Self

import msgspec
import numpy as np

from burnish.cleaning.recipe.recipe import Recipe
from burnish.features.components import Components, Selection
from burnish.features.crosses import Crosses, Lookup
from burnish.features.dates import DateColumn
from burnish.features.encoding import Encoding
from burnish.features.extraction import Extraction
from burnish.features.onehot import Levels
from burnish.features.ridge import Ridge
from burnish.features.scaling import Scaling
from burnish.features.text import TextColumn
from burnish.features.tfidf import Tfidf
from burnish.model.drift.reference import UNBOUNDED, Bounds, Reference, Symptom
from burnish.model.ensemble import Blend, Ensemble, FoldModel
from burnish.model.explain.background import Background
from burnish.model.format.record import Record
from burnish.model.pipeline import Pipeline
from burnish.model.steps import Kernel, Layer, Probabilities, TargetTransform, Trees
from burnish.schema.column_type import ColumnType
from burnish.scoring.intervals import Intervals
from burnish.scoring.target import TargetSpec
from burnish.trees.forest import Forest

FORMAT = "burnish model"
VERSION = 2

Float32 = np.ndarray[Any, np.dtype[np.float32]]
Float = np.ndarray[Any, np.dtype[np.floating[Any]]]
Int32 = np.ndarray[Any, np.dtype[np.int32]]
Int64 = np.ndarray[Any, np.dtype[np.int64]]
Json = dict[str, Any]


class Header(msgspec.Struct):
    """What every format's `model.json` begins with."""

    format: str
    version: int
    writer: str = ""  # the version of burnish that saved the file; format 1 does not say


# From a clean table to features.


class LevelsRecord(Record):
    builds = Levels
    kept: tuple[str | int | float | bool | None, ...]


class TfidfRecord(Record):
    builds = Tfidf
    hashes: Int64
    idf: Float32
    topics: Float32


class TextColumnRecord(Record, tag="text"):
    builds = TextColumn
    name: str
    whole: LevelsRecord
    labels: dict[str, LevelsRecord]
    numbers: tuple[str, ...]
    words: TfidfRecord | None


class DateColumnRecord(Record, tag="date"):
    builds = DateColumn
    name: str
    parts: tuple[str, ...]
    days: LevelsRecord | None


class ExtractionRecord(Record):
    builds = Extraction
    numbers: tuple[str, ...]
    lowest: Float
    highest: Float
    others: tuple[TextColumnRecord | DateColumnRecord, ...]


# The steps of a member's chain.


class ScalingRecord(Record, tag="scaling"):
    builds = Scaling
    numbers: Int32
    asinh_scale: Float32 = msgspec.field(name="softness")
    mean: Float32 = msgspec.field(name="centre")
    std: Float32 = msgspec.field(name="spread")
    lowest: Float32
    highest: Float32
    missing_columns: Int32 = msgspec.field(name="gappy")
    level_columns: Int32
    levels: Float32
    ramp_columns: Int32
    ramp_starts: Float32
    ramp_widths: Float32


class SelectionRecord(Record, tag="selection"):
    builds = Selection
    columns: Int32


class ComponentsRecord(Record, tag="components"):
    builds = Components
    scaling: ScalingRecord
    axes: Float32


class LookupRecord(Record):
    builds = Lookup
    columns: Int32
    keys: Int64
    values: Float32
    relative_to: int


class CrossesRecord(Record, tag="crosses"):
    builds = Crosses
    arithmetic: Int32 = msgspec.field(name="sums")
    lookups: tuple[LookupRecord, ...]


class ForestRecord(Record):
    builds = Forest
    columns: int
    arrays: dict[str, np.ndarray[Any, np.dtype[Any]]]

    @classmethod
    def of(cls, value: Forest) -> Self:
        return cls(value.columns, value.arrays())

    def build(self) -> Forest:
        return Forest.from_arrays(self.arrays, self.columns)


class TreesRecord(Record, tag="trees"):
    builds = Trees
    forest: ForestRecord


class LayerRecord(Record, tag="layer"):
    builds = Layer
    weights: Float32
    bias: Float32
    rectified: bool


class KernelRecord(Record, tag="kernel"):
    builds = Kernel
    scales: Float32
    centres: Float32
    weights: Float
    bias: Float


class ProbabilitiesRecord(Record, tag="probabilities"):
    builds = Probabilities
    sharpness: float
    floor: float


class TargetTransformRecord(Record, tag="target transform"):
    builds = TargetTransform
    power: float
    inner: tuple[float, float]
    limits: tuple[float, float]
    shift: float


StepRecord = (
    ComponentsRecord
    | CrossesRecord
    | KernelRecord
    | LayerRecord
    | ProbabilitiesRecord
    | ScalingRecord
    | SelectionRecord
    | TargetTransformRecord
    | TreesRecord
)


# The ensemble, and the whole.


class RidgeRecord(Record):
    builds = Ridge
    level_weights: Float32
    word_weights: tuple[Float32, ...]
    scaling: ScalingRecord
    number_weights: Float32


class EncodingRecord(Record):
    builds = Encoding
    categories: Int32
    offsets: Int32
    means: Float32
    ridge: RidgeRecord | None


class FoldModelRecord(Record):
    builds = FoldModel
    encoding: EncodingRecord
    chains: tuple[tuple[StepRecord, ...], ...]


class BlendRecord(Record):
    builds = Blend
    weights: Float
    scale: float
    bias: Float
    stacked: bool


class EnsembleRecord(Record):
    builds = Ensemble
    fold_models: tuple[FoldModelRecord, ...]
    blend: BlendRecord


class ReferenceRecord(Record):
    builds = Reference
    name: str
    importance: Annotated[float, msgspec.Meta(ge=0)]
    rows: Annotated[int, msgspec.Meta(ge=1)]
    counts: dict[Symptom, Annotated[int, msgspec.Meta(ge=0)]]
    usual: Bounds = UNBOUNDED
    plausible: Bounds = UNBOUNDED
    usual_size: float = 0.0
    plausible_size: float = 0.0
    counted: bool = True


class BackgroundRecord(Record):
    builds = Background
    quantiles: Float32
    loadings: Float32


class PipelineRecord(msgspec.Struct):
    """Recipes and column types have formats of their own, and check and migrate themselves.

    The target and the intervals are saved under their fields' names, as the findings are.
    """

    recipe: Json
    target_recipe: Json
    target: TargetSpec
    target_amounts: Json | None
    extraction: ExtractionRecord
    ensemble: EnsembleRecord
    class_weights: Float
    intervals: Intervals | None
    references: tuple[ReferenceRecord, ...]
    group: str | None = None
    order_by: str | None = None

    @classmethod
    def of(cls, pipeline: Pipeline) -> Self:
        """The record of a fitted pipeline."""
        amounts = pipeline.target_spec.amounts
        return cls(
            recipe=pipeline.recipe.to_json(),
            target_recipe=pipeline.target_recipe.to_json(),
            target=replace(pipeline.target_spec, amounts=None),
            target_amounts=amounts.to_json() if amounts else None,
            extraction=ExtractionRecord.of(pipeline.extraction),
            ensemble=EnsembleRecord.of(pipeline.ensemble),
            class_weights=pipeline.class_weights,
            intervals=pipeline.intervals,
            references=tuple(map(ReferenceRecord.of, pipeline.references)),
            group=pipeline.group,
            order_by=pipeline.order_by,
        )

    def build(self) -> Pipeline:
        """The pipeline that was saved."""
        amounts = ColumnType.from_json(self.target_amounts) if self.target_amounts else None
        return Pipeline(
            recipe=Recipe.from_json(self.recipe),
            target_recipe=Recipe.from_json(self.target_recipe),
            target_spec=replace(self.target, amounts=amounts),
            extraction=self.extraction.build(),
            ensemble=self.ensemble.build(),
            class_weights=self.class_weights,
            intervals=self.intervals,
            references=tuple(record.build() for record in self.references),
            group=self.group,
            order_by=self.order_by,
        )
