"""What the result of every job can do: be read in a terminal, in a notebook and in a browser."""

import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from burnish.report.page import Block, Page


class Result(ABC):
    """A job's result. It says what it is; showing that is done here, one way for all."""

    @abstractmethod
    def summary(self) -> dict[str, Any]:
        """The facts for a program, as plain JSON values. `--json` prints them."""

    @abstractmethod
    def overview(self) -> Sequence[Block]:
        """A short account for a person, with no charts. A terminal or a notebook shows it."""

    def _repr_html_(self) -> str:
        from burnish.report.render import fragment

        return fragment(self.overview())


class Reported(Result):
    """A result that also has a full report."""

    @abstractmethod
    def page(self) -> Page:
        """The full report, as plain facts."""

    def report(self, path: str | os.PathLike[str]) -> None:
        """Write the report as one HTML file that needs no network."""
        from burnish.report.render import write_page

        write_page(self.page(), path)
