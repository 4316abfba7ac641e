"""Predict the rows of concurrent callers together, since a call costs far more than a row."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from burnish.jobs.predict.options import PredictOptions
from burnish.jobs.predict.together import Outcome, Row, predict_together
from burnish.model.model import Model
from burnish.model.options import Stakes

MOST_SHARED_ROWS = 100  # a larger request repays a call of its own
LINGER_SECONDS = 0.001


class Extras(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What a caller wants beside the predictions, as keywords of `predict`."""

    interval: str | None = None
    reasons: int = 0
    of: str | None = None
    gain: float | None = None
    cost: float | None = None


@dataclass(frozen=True, eq=False)
class Call:
    """One caller's rows. `columns` is every key that any of them has."""

    rows: Sequence[Row]
    columns: tuple[str, ...]
    extras: Extras


class Batcher:
    """Gathers the requests that arrive while the model is busy, and answers them in one call."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._waiting: dict[Call, asyncio.Future[list[Row]]] = {}
        self._worker: asyncio.Task[None] | None = None
        self._last_callers = 0

    async def answer(self, request: Call) -> list[Row]:
        """The columns that `predict` adds, as a dict for each row."""
        reply: asyncio.Future[list[Row]] = asyncio.get_running_loop().create_future()
        self._waiting[request] = reply
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        return await reply

    async def _linger(self) -> None:
        """Under load, wait for as long as requests keep arriving. A lone caller never waits.

        Otherwise the callers fall into groups that take turns, and each group pays for a call.
        """
        seen = 0
        while self._last_callers > 1 and seen < len(self._waiting) < MOST_SHARED_ROWS:
            seen = len(self._waiting)
            await asyncio.sleep(LINGER_SECONDS)

    async def _work(self) -> None:
        while self._waiting:
            await self._linger()
            replies, self._waiting = self._waiting, {}
            self._last_callers = len(replies)
            for batch in _batches(list(replies)):
                outcomes = await asyncio.to_thread(predict_batch, self._model, batch)
                for request, outcome in zip(batch, outcomes, strict=True):
                    reply = replies[request]
                    if reply.done():  # its caller has gone
                        continue
                    if isinstance(outcome, Exception):
                        reply.set_exception(outcome)
                    else:
                        reply.set_result(outcome)


def _batches(requests: Sequence[Call]) -> list[list[Call]]:
    """Requests that can share a call: small ones, with the same columns and extras."""
    batches: dict[object, list[Call]] = defaultdict(list)
    for request in requests:
        is_small = len(request.rows) <= MOST_SHARED_ROWS
        key = (frozenset(request.columns), request.extras) if is_small else request
        batches[key].append(request)
    return list(batches.values())


def predict_batch(model: Model, batch: Sequence[Call]) -> list[Outcome]:
    """Each request's answer or error, just as if it had come alone."""
    extras = batch[0].extras
    try:
        options = PredictOptions(interval=extras.interval, reasons=extras.reasons, of=extras.of)
        stakes = Stakes(gain=extras.gain, cost=extras.cost)
        return predict_together(model, [request.rows for request in batch], options, stakes)
    except Exception as error:
        return [error] * len(batch)
