"""Long work on a thread of its own, with its progress, cancelling and errors on the page."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from contextvars import copy_context
from threading import Thread
from typing import Generic, TypeVar

from nicegui import ui

from burnish.app.widgets import button, problem, text
from burnish.control import Control, Progress
from burnish.errors import BurnishError, Cancelled
from burnish.messages import Message, Words

T = TypeVar("T")
log = logging.getLogger("burnish")

QUIET_SECONDS = 0.25  # work that ends sooner shows no spinner, which would only flicker
POLL_SECONDS = 0.2


class Job(Generic[T]):
    """`work(control)` on a thread, in the language of the page that starts it.

    It goes on if the page is closed. `progress` is all that it has reported so far.
    """

    def __init__(self, work: Callable[[Control], T]) -> None:
        self.progress: list[Progress] = []
        self.control = Control(self.hear)
        self._outcome: Future[T] = Future()
        self._outcome.set_running_or_notify_cancel()  # so that no page can cancel it by leaving
        Thread(target=copy_context().run, args=[self._run, work], daemon=True).start()

    @property
    def done(self) -> bool:
        """Whether it has ended, well or not."""
        return self._outcome.done()

    def hear(self, progress: Progress) -> None:
        """Note a step forward. This is called on the job's thread."""
        self.progress.append(progress)

    def cancel(self) -> None:
        """End it for the page at once. The thread gives up at its next checkpoint."""
        self.control.cancel()
        with suppress(InvalidStateError):
            self._outcome.set_exception(Cancelled("The job was cancelled."))

    async def result(self) -> T:
        """Wait for what it returns. Any failure is raised as a `BurnishError`."""
        return await asyncio.wrap_future(self._outcome)

    def _run(self, work: Callable[[Control], T]) -> None:
        with suppress(InvalidStateError):  # it was cancelled
            try:
                result = work(self.control)
            except BaseException as error:  # a panic in polars is no Exception
                self._outcome.set_exception(as_user_error(error))
            else:
                self._outcome.set_result(result)


def as_user_error(error: BaseException) -> BurnishError:
    """An error that can be shown. One that is no user's fault is also logged with its trace."""
    if isinstance(error, BurnishError):
        return error
    if isinstance(error, MemoryError):
        return BurnishError("This computer has too little memory free for that.")
    log.error("Unexpected error in the app", exc_info=error)
    cause = f"{type(error).__name__}: {error}"[:200]
    return BurnishError(
        "Something went wrong inside burnish ({cause}). Your project is saved.", cause=cause
    )


async def wait(job: Job[T], label: Words) -> T:
    """Show a job's progress here, with a Cancel button, until it returns or raises."""
    outcome = asyncio.ensure_future(job.result())
    with ui.element().classes("waiting").props('role="status"') as box:
        box.set_visibility(False)
        ui.spinner(size="1.4rem")
        status = text(label)
        button(Message("Cancel"), job.cancel, quiet=True)
    try:
        await asyncio.wait([outcome], timeout=QUIET_SECONDS)
        while not outcome.done():
            if not box.is_deleted:
                box.set_visibility(True)
                status.set_text(str(job.progress[-1] if job.progress else label))
            await asyncio.wait([outcome], timeout=POLL_SECONDS)
    finally:
        outcome.cancel()
    if box.is_deleted:  # the user has gone to another screen, so the caller has nowhere to draw
        outcome.exception()
        raise asyncio.CancelledError
    box.delete()
    return outcome.result()


async def run(work: Callable[[Control], T] | Job[T], label: Words) -> T | None:
    """Like `wait`, but an error is shown here, and None is returned for it or for cancelling."""
    try:
        return await wait(work if isinstance(work, Job) else Job(work), label)
    except Cancelled:
        return None
    except BurnishError as error:
        problem(error.message)
        return None
