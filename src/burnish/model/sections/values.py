"""Clean values, groups of rows and predictions, as a reader knows them."""

import unicodedata
from collections.abc import Mapping

from burnish.messages import Message, Words
from burnish.model.charts import short_names
from burnish.model.explain.wording import spelt_value
from burnish.model.pipeline import Pipeline
from burnish.report.page import shown
from burnish.schema.column_type import ColumnType
from burnish.scoring.subgroups import Subgroup

Types = Mapping[str, ColumnType]


def with_unit(value: object, column_type: ColumnType | None) -> str:
    """A clean cell as short text. Cleaning keeps a percentage as a fraction."""
    unit = column_type.unit if column_type else ""
    if not unit or not isinstance(value, int | float):
        return spelt_value(value)
    if unit == "%":
        return spelt_value(100.0 * value) + "%"
    if unicodedata.category(unit[-1]) == "Sc":  # a currency's sign goes first
        return f"{'-' * (value < 0)}{unit}{spelt_value(abs(value))}"
    return f"{spelt_value(value)} {unit}"


def group_words(group: Subgroup, types: Types) -> Words:
    """Such as "Age is from 30 to under 45"."""
    column, held = group.column, types.get(group.column)
    if group.kind == "blank":
        return Message("{column} is blank", column=column)
    if group.kind == "other":
        return Message("{column} is anything rarer", column=column)
    if group.kind == "value":
        return Message("{column} is {value}", column=column, value=with_unit(group.value, held))
    low, high = with_unit(group.low, held), with_unit(group.high, held)
    is_moment = isinstance(group.high if group.low is None else group.low, str)
    if group.low is None and is_moment:
        return Message("{column} is before {high}", column=column, high=high)
    if group.low is None:
        return Message("{column} is under {high}", column=column, high=high)
    if group.high is None and is_moment:
        return Message("{column} is {low} or later", column=column, low=low)
    if group.high is None:
        return Message("{column} is {low} or more", column=column, low=low)
    return Message("{column} is at least {low} and under {high}", column=column, low=low, high=high)


def prediction_name(pipeline: Pipeline) -> Message:
    """What a column or an axis of predictions is called."""
    spec = pipeline.target_spec
    if pipeline.task == "binary":
        return Message('Chance of "{label}"', label=short_names(spec.classes)[spec.positive])
    if spec.classes:
        return Message("Chance of the class")
    return Message("Predicted {target}", target=short_names([spec.name])[0])


def prediction_figure(pipeline: Pipeline, prediction: float) -> str:
    """A probability as a percentage, or a value."""
    return f"{prediction:.1%}" if pipeline.target_spec.classes else shown(float(prediction))
