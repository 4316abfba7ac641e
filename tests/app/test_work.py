import asyncio
from threading import Event

import pytest

import burnish
from burnish.app.work import Job
from burnish.messages import current_language


def test_a_job_speaks_the_language_of_the_page_that_started_it():
    with burnish.speaking_in("zh"):
        job = Job(lambda _: current_language())
    assert asyncio.run(job.result()) == "zh"


def test_cancelling_ends_the_wait_at_once_and_the_work_at_its_next_checkpoint():
    go_on, ended, written = Event(), Event(), []

    def work(control):
        try:
            go_on.wait()
            control.checkpoint()
            written.append("result")
        finally:
            ended.set()

    job = Job(work)
    job.cancel()
    with pytest.raises(burnish.Cancelled):
        asyncio.run(job.result())
    go_on.set()
    assert ended.wait(60)
    assert written == []


def test_an_unexpected_error_is_logged_and_shown_in_plain_words(caplog):
    with pytest.raises(burnish.BurnishError, match="Your project is saved"):
        asyncio.run(Job(lambda _: 1 / 0).result())
    assert "ZeroDivisionError" in caplog.text
