"""Which of a model's outputs reasons, gains and ranks are about."""

import numpy as np
import polars as pl

from burnish.cells.text import as_text
from burnish.errors import require_known
from burnish.messages import Message, Option
from burnish.model.pipeline import Pipeline


def output_of(pipeline: Pipeline, label: object = None) -> int | None:
    """The place of the class `label` among the outputs, however it is spelt.

    Without a label it is the positive class of two, 0 for a number, and None for many classes.
    """
    spec = pipeline.target_spec
    if label is None:
        return {"regression": 0, "binary": spec.positive}.get(spec.task)
    pipeline.require_classes(Message("Reasons and gains for one class"))
    given = as_text(pl.Series([label.item() if isinstance(label, np.generic) else label]))
    names = as_text(pl.Series(spec.classes)).to_list()
    if given[0] not in names and len(loose := spec.encode(given)[1]):
        return int(loose[0])
    require_known(given[0], names, Message("class"), Option("of"))
    return names.index(given[0])
