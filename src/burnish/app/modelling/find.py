"""The screen that finds a model: its questions, or the search that is under way."""

from functools import partial

from burnish.app.frame import Frame
from burnish.app.modelling.questions import Questions
from burnish.app.modelling.saved import SEARCH, TOOL, model_in_use
from burnish.app.modelling.search import Search
from burnish.app.modelling.watching import watch
from burnish.app.widgets import box, button, heading, problem, text
from burnish.errors import BurnishError, Cancelled
from burnish.messages import Message


async def show(frame: Frame) -> None:
    """Draw the screen."""
    project = frame.project
    search = project.jobs.get(SEARCH)
    if isinstance(search, Search) and not search.done:
        await watch(frame, search)
        return
    cleaned = await frame.cleaned()
    if cleaned is None:
        return
    with box("page narrow"):
        heading(Message("Find a model"), 1)
        await _show_last_search(frame)
        await Questions(frame, cleaned).draw()


async def _show_last_search(frame: Frame) -> None:
    """Why the last search gave no model, or else the model that is in use."""
    project = frame.project
    if search := project.jobs.get(SEARCH):
        try:
            await search.result()
        except Cancelled:
            pass
        except BurnishError as error:
            problem(error.message)
    elif project.kept(TOOL).get("searching"):
        cut_off = Message("The app was closed during the last search. Your answers are below.")
        text(cut_off, "note")
    if saved := model_in_use(project):
        with box("note calm"):
            in_use = Message(
                'This project has a model of "{target}". It is kept if you search again.',
                target=saved.target,
            )
            text(in_use, "grow")
            button(Message("See the report"), partial(frame.go, "report")).classes("small")
