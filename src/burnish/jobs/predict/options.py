"""What a user can ask of `predict`."""

from dataclasses import dataclass
from numbers import Integral

from burnish.errors import BurnishError
from burnish.messages import Option
from burnish.options import Options, option

STANDARD_OUTPUT = "-"  # in place of a path


@dataclass(frozen=True, kw_only=True)
class PredictOptions(Options):
    """The columns to add beside the prediction, the rows to keep, and where to work."""

    interval: float | str | None = option(
        None, "Add `low` and `high`, the ends that cover so many true values.", metavar="90%"
    )
    odds: float | str | None = option(
        None, "Add bookmaker's odds for each class, with this margin.", metavar="5%"
    )
    reasons: int = option(
        0, "Add so many reasons for each prediction, in plain words.", metavar="N", parse=int
    )
    top: int | None = option(
        None, "Keep only so many rows, the most promising first.", metavar="N", parse=int
    )
    of: object = option(
        None,
        "The class that reasons, gains and ranks are about, if not the positive or predicted one.",
        metavar="CLASS",
    )
    background: object = option(
        None,
        "A table of ordinary rows to measure reasons from, in place of those of training.",
        metavar="FILE",
    )
    cluster: object = option(
        None, "A Dask scheduler to work on, such as tcp://127.0.0.1:8786.", metavar="ADDRESS"
    )

    def check(self) -> None:
        for name, count, least in (("reasons", self.reasons, 0), ("top", self.top, 1)):
            is_count = isinstance(count, Integral) and not isinstance(count, bool)
            if count is not None and not (is_count and count >= least):
                raise BurnishError(
                    "{option} must be a whole number, {least} or more, not {value}.",
                    option=Option(name),
                    least=least,
                    value=count,
                )
