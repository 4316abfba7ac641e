"""Run candidates through the folds, dropping the poor ones early, until the time is up.

With no deadline, results are taken in the order that their trials were sent, so that nothing
depends on how many workers there are or on which is quickest.
"""

import logging
import math
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from typing import NamedTuple

import numpy as np

from burnish.control import Control
from burnish.errors import ClusterError
from burnish.features.encoding import Encoding
from burnish.features.matrix import Matrix, as_float32, spread_rows
from burnish.folds import Floats
from burnish.model.facts import Cause
from burnish.parallel.workers import Workers
from burnish.scoring.metrics import row_losses
from burnish.search.data.problem import Problem
from burnish.search.data.validation import Validation
from burnish.search.finish.blending import greedy_weights
from burnish.search.schedule.candidate_run import CandidateRun
from burnish.search.schedule.trial import FoldFit, Trial, run_trial

UNTIMED_WINDOW = 16  # trials under way; fixed, because it decides what each choice can know
GRACE_SECONDS, GRACE_SHARE = 0.05, 0.01  # for predicting after a last fit
POLL_SECONDS = 0.1  # between looks at the control
PROMISING_LOSS_RATIO = 1.03  # to the best single loss; within it, a candidate always runs on
# Finishing a candidate that takes so small a share of the time costs less than a mistake.
CHEAP_TIME_SHARE, CHEAP_LOSS_RATIO = 0.02, 1.2
MIXTURES = as_float32([0.1, 0.25, 0.5])[:, None, None]  # a newcomer's trial weights in the blend
HELPFUL_LOSS_RATIO = 0.999  # of the best such mixture, to the blend's own
MOST_SPARE_FINISHERS = 8  # outside the blend, that keep their predictors
BLENDED_ROWS = 8000
FINAL_LOSS_RATIO = 1.1  # a final fit that is so much worse on rows that it has seen is spoilt

log = logging.getLogger(__name__)
Plan = Iterator[CandidateRun | None]  # None waits for all that is under way


class _FoldJob(NamedTuple):
    run: CandidateRun
    fold: int


def _next_jobs(run: CandidateRun, upto: int) -> list[_FoldJob]:
    """Ask for a candidate's next folds."""
    first, run.n_asked = run.n_asked, upto
    return [_FoldJob(run, fold) for fold in range(first, upto)]


class Race:
    """The state of one search. `on_result` is called after each decision about a candidate."""

    def __init__(
        self,
        problem: Problem,
        validation: Validation,
        workers: Workers,
        deadline: float,
        *,
        control: Control,
        on_result: Callable[["Race"], None],
    ) -> None:
        self.problem, self.validation, self.workers = problem, validation, workers
        self.deadline, self.control, self.on_result = deadline, control, on_result
        self.length = deadline - time.monotonic()
        self.timed = math.isfinite(deadline)
        self.grace = GRACE_SECONDS + GRACE_SHARE * self.length if self.timed else 0.0
        self.y = problem.y[validation.oof_rows]
        self.runs: list[CandidateRun] = []
        self.finishers: list[CandidateRun] = []
        self.weights: Floats = np.empty(0)  # of the finishers, in a quick blend
        self.history: list[float] = []  # that blend's loss after each candidate
        self.encodings: dict[int, Encoding] = {}
        self.cut_short: Cause | None = None
        self.levelled_off = 0  # the fruitless candidates after which the plan ended it, if it did
        self._n_scored = len(validation.folds)  # a final fit on all rows has the next number
        self._blended: Matrix | None = None
        self._queue: deque[_FoldJob] = deque()
        self._running: dict[Future[FoldFit], tuple[_FoldJob, float]] = {}

    def left(self) -> float:
        """Seconds to the deadline."""
        return self.deadline - time.monotonic()

    def uncommitted(self) -> float:
        """Workers' seconds that no candidate under way has a claim on."""
        if not self.timed:
            return math.inf
        under_way = (run for run in self.runs if run.status == "running")
        claimed = sum(run.allowance * (self._n_folds(run) - len(run.fits)) for run in under_way)
        used = sum(
            min(job.run.allowance, time.monotonic() - start)
            for job, start in self._running.values()
        )
        return (self.left() - self.grace) * self.workers.slots - claimed + used

    def follow(self, plan: Plan) -> None:
        """Ctrl-C or a lost cluster ends the race early, if there is a model to show for it."""
        try:
            for run in plan:
                if run is not None:
                    self.runs.append(run)
                    is_screened = bool(self.finishers) or run.probe
                    first = self.validation.screening_folds if is_screened else self._n_scored
                    self._queue += _next_jobs(run, first)
                if not self._advance(drain=run is None):
                    break
            else:
                self._advance(drain=True)
        except (KeyboardInterrupt, ClusterError) as error:
            if not self._has_model():
                raise
            self.cut_short = "cluster lost" if isinstance(error, ClusterError) else "interrupted"
        finally:
            self.problem.cache.stop.set()
            for future in self._running:
                future.cancel()
        for run in self.runs:
            if run.status == "running":
                run.close("out of time")

    def _n_folds(self, run: CandidateRun) -> int:
        return self.validation.screening_folds if run.probe else len(self.problem.folds)

    def _has_model(self) -> bool:
        return any(run.chains for run in self.runs)

    def _is_over(self) -> bool:
        """Neither the clock nor a request to stop ends a race that has no model yet."""
        self.control.checkpoint()
        if self.control.stopped:
            self.cut_short = "interrupted"
        return self._has_model() and (self.control.stopped or self.left() <= 0)

    def _advance(self, drain: bool) -> bool:
        """Work until there is room for another candidate. False means that the race is over."""
        window = self.workers.slots if self.timed else UNTIMED_WINDOW
        while not self._is_over():
            while self._queue and len(self._running) < window:
                self._send(self._queue.popleft())
            if not self._running or (len(self._running) < window and not drain):
                return True
            patience = min(self.left(), POLL_SECONDS) if self._has_model() else POLL_SECONDS
            awaited = list(self._running)[: None if self.timed else 1]
            for future in wait(awaited, max(patience, 0), FIRST_COMPLETED).done:
                self._receive(self._running.pop(future)[0], future)
        return False

    def _send(self, job: _FoldJob) -> None:
        run, fold = job
        if run.status != "running":
            return
        seed = (self.problem.seed + 1000 * self.runs.index(run) + fold) % 2**31
        if fold == self._n_scored:
            # The fit that is saved is never hurried. If it comes too late, its candidate is out.
            trial = Trial(run.candidate, fold, seed, run.allowance, last_stage=run.stage)
        else:
            if self._has_model():
                limit = self.left() - self.grace
            else:
                limit = max(self.left(), run.allowance) + 1
            # Late in the race, the trials still to come share out what time is left.
            n_later = len(self._queue) + self._n_folds(run) - run.n_asked
            seconds = min(run.allowance, limit / (1 + n_later // self.workers.slots))
            trial = Trial(run.candidate, fold, seed, seconds, limit)
        self._running[self.workers.submit(run_trial, trial)] = job, time.monotonic()

    def _receive(self, job: _FoldJob, future: Future[FoldFit]) -> None:
        run, fold = job
        if run.status != "running":
            return
        try:
            fit = run.fits[fold] = future.result()
        except ClusterError:
            raise
        except (Exception, CancelledError) as error:
            log.debug("%s failed", run.candidate, exc_info=True)
            run.error = str(error).strip() or type(error).__name__
            run.close("failed")
            return
        self.encodings[fold] = fit.encoding
        run.seconds += fit.seconds
        if len(run.fits) == run.n_asked:
            self._decide(run)

    def _decide(self, run: CandidateRun) -> None:
        if run.n_asked <= self._n_scored:
            run.choose_stage(self.y, self.validation.parts, self.problem.absolute)
        if run.probe:
            run.close("probe", keep=not self._has_model())
        elif run.n_asked > self._n_scored and self._is_final_fit_spoilt(run):
            run.close("out of time")
        elif run.n_asked == len(self.problem.folds):
            run.close("finished", keep=True)
            self._reblend(run)
        elif self._is_promising(run):
            # Those under way go first, so that they are through when the time is up.
            self._queue.extendleft(_next_jobs(run, max(self._n_scored, run.n_asked + 1))[::-1])
        else:
            run.close("dropped early")
            self.history.append(self.history[-1])
        self.on_result(self)

    def _is_final_fit_spoilt(self, run: CandidateRun) -> bool:
        """Whether a stall left the fit on all rows worse than the fits that were scored.

        It has seen the last fold's test rows, so it should do no worse on them than that fold did.
        """
        if not self.timed:
            return False
        last, final = run.fits[self._n_scored - 1], run.fits[self._n_scored]
        y = self.problem.y[self.problem.folds[-1].test]
        scored, saved = (
            float(row_losses(y, fit.at(run.stage)[: len(y)], self.problem.absolute).mean())
            for fit in (last, final)
        )
        if len(final.predictions) <= run.stage:
            scored = min(scored, run.loss)  # the last fold may have been cut short as well
        return saved > FINAL_LOSS_RATIO * scored

    def _is_promising(self, run: CandidateRun) -> bool:
        """Whether it is near the best so far, or would improve their blend."""
        if self._blended is None:
            return True
        n_rows = len(run.oof)

        def least_loss(predictions: Matrix) -> float:
            losses = row_losses(self.y[:n_rows], predictions, self.problem.absolute)
            return float(losses.mean(axis=-1).min())

        blended = self._blended[:n_rows]
        best = min(least_loss(finisher.oof[:n_rows]) for finisher in self.finishers)
        mixed = least_loss(blended + MIXTURES * (run.oof - blended))
        is_cheap = self.timed and run.seconds < CHEAP_TIME_SHARE * self.length
        is_near = run.loss < (CHEAP_LOSS_RATIO if is_cheap else PROMISING_LOSS_RATIO) * best
        return is_near or mixed < HELPFUL_LOSS_RATIO * least_loss(blended)

    def _reblend(self, run: CandidateRun) -> None:
        self.finishers.append(run)
        oof = np.stack([finisher.oof for finisher in self.finishers])
        rows = spread_rows(len(self.y), BLENDED_ROWS)
        self.weights = greedy_weights(oof[:, rows], self.y[rows], self.problem.absolute)
        self._blended = np.tensordot(self.weights.astype(np.float32), oof, 1)
        self.history.append(float(row_losses(self.y, self._blended, self.problem.absolute).mean()))
        spare = [f for f, weight in zip(self.finishers, self.weights, strict=True) if not weight]
        for finisher in sorted(spare, key=lambda f: f.loss)[MOST_SPARE_FINISHERS:]:
            finisher.chains = []
