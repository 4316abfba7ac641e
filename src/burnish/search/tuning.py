"""Propose settings for a learner with Optuna, from how its earlier candidates did."""

from typing import Any

import optuna
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

RANDOM_START = 4


class Tuner:
    """One learner's study. Its space is a table from the portfolio."""

    def __init__(self, space: dict[str, Any], seed: int) -> None:
        self._space = {name: _distribution(values) for name, values in space.items()}
        verbosity = optuna.logging.get_verbosity()
        optuna.logging.set_verbosity(optuna.logging.WARNING)  # or it announces every study
        self._study = optuna.create_study(
            sampler=optuna.samplers.TPESampler(n_startup_trials=RANDOM_START, seed=seed)
        )
        optuna.logging.set_verbosity(verbosity)

    def propose(self) -> dict[str, Any]:
        """Settings to try next."""
        trial = self._study.ask(self._space)
        self._study.tell(
            trial, state=optuna.trial.TrialState.FAIL
        )  # `record` tells what came of it
        return trial.params

    def record(self, settings: dict[str, Any], loss: float) -> None:
        """Learn from a proposal's loss."""
        self._study.add_trial(
            optuna.create_trial(params=settings, distributions=self._space, value=loss)
        )


def _distribution(values: Any) -> BaseDistribution:
    if isinstance(values, dict):
        return CategoricalDistribution(values["choices"])
    low, high = values
    kind = IntDistribution if isinstance(low, int) else FloatDistribution
    return kind(low, high, log=low > 0)
