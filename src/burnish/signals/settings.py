"""What a user can say about a repair."""

import math
from dataclasses import dataclass

from burnish.errors import BurnishError, require_known

METHODS = ("auto", "window")


@dataclass(frozen=True)
class Settings:
    """Known limits, how bold to be, and the textbook recipe's three numbers."""

    min: float | None = None
    max: float | None = None
    accept: bool = False
    method: str = "auto"
    width: int = 500
    step: int = 10
    threshold: float = 0.15
    seed: int = 0

    def __post_init__(self) -> None:
        require_known(self.method, METHODS, "repair method")
        low, high = self.limits
        if not low < high:
            raise BurnishError(f"--min must be below --max, but they are {low:g} and {high:g}.")
        recipe = self.width, self.step, self.threshold
        if self.method != "window" and recipe != (
            Settings.width,
            Settings.step,
            Settings.threshold,
        ):
            raise BurnishError("A width, a step and a threshold need --method window.")
        if not (self.width >= 2 and 1 <= self.step <= self.width and self.threshold >= 0):
            raise BurnishError(
                "A window needs a width of 2 or more, a step from 1 to the width and a threshold "
                f"of 0 or more, not {self.width}, {self.step} and {self.threshold:g}."
            )
        if self.seed < 0:
            raise BurnishError(f"A seed is 0 or more, not {self.seed}.")

    @property
    def limits(self) -> tuple[float, float]:
        """The lowest and highest readings that can be true."""
        return (
            -math.inf if self.min is None else self.min,
            math.inf if self.max is None else self.max,
        )
