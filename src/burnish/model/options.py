"""What acting on a prediction is worth."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import ClassVar

from burnish.errors import BurnishError
from burnish.messages import Option
from burnish.options import Options, option


@dataclass(frozen=True, kw_only=True)
class Stakes(Options):
    """Acting on a row costs `cost`, and brings `gain` times its outcome: 1 or 0, or its value."""

    heading: ClassVar[str] = "Decisions"

    gain: float | None = option(
        None,
        "What acting on a row brings if it is of the positive class, or for each unit of a number.",
        metavar="AMOUNT",
        parse=float,
    )
    cost: float | None = option(
        None, "What acting on a row costs, whatever comes of it.", metavar="AMOUNT", parse=float
    )

    def check(self) -> None:
        if self.gain is not None and not (isinstance(self.gain, Real) and 0 < self.gain < math.inf):
            raise BurnishError(
                "{option} must be a number above zero, not {value}.",
                option=Option("gain"),
                value=self.gain,
            )
        if self.cost is None:
            return
        if not (isinstance(self.cost, Real) and 0 <= self.cost < math.inf):
            raise BurnishError(
                "{option} must be zero or more, not {value}.",
                option=Option("cost"),
                value=self.cost,
            )
        if self.gain is None:
            raise BurnishError(
                "{cost} needs {gain} too: what acting brings when it works.",
                cost=Option("cost"),
                gain=Option("gain"),
            )
