"""A new file, as raw as the first: predicted, shown and downloaded."""

from functools import partial
from pathlib import Path
from typing import Any

import polars as pl
from nicegui import ui

from burnish.app.answers import ANSWERS, answers_to
from burnish.app.form import Form
from burnish.app.frame import Frame
from burnish.app.grid.grid import DataGrid
from burnish.app.modelling.answer import COVERAGE, N_REASONS
from burnish.app.modelling.predicted import predict_files
from burnish.app.modelling.saved import OpenModel, model_bar, open_model
from burnish.app.results import download_menu, result_of
from burnish.app.transfer import DropZone
from burnish.app.widgets import blocks, box, button, heading, text
from burnish.cells.text import as_text
from burnish.jobs.evaluate.result import Evaluation
from burnish.messages import Joined, Message, Option
from burnish.messages.values import offered_options
from burnish.outputs import Output

TOOL = "predictions"
COLUMNS_NAMED = 40
DEFAULTS: dict[str, Any] = {
    "files": [],
    "with_reasons": True,
    "with_range": True,
    "to_act_on": False,
    "of": None,
    "gain": None,
    "cost": None,
    "top": None,
}
READING: dict[str, Any] = {
    "sheet": "",
    "header_row": None,
    "encoding": "",
    "day_first": None,
    "decimal": None,
}


async def show(frame: Frame) -> None:
    """Draw the screen."""
    if opened := await open_model(frame):
        await NewFile(frame, opened).draw()


class NewFile:
    """The predictions on the left, and on the right what to add to them."""

    def __init__(self, frame: Frame, opened: OpenModel) -> None:
        self._frame, self._opened = frame, opened
        self._form = Form(frame.project, TOOL, DEFAULTS | READING, self._predict)
        # The next file is read as the first was, until the user says otherwise.
        self._form.values |= opened.saved.reading | frame.project.kept(TOOL)

    async def draw(self) -> None:
        """Draw the last file's predictions, or else a place to drop one."""
        with model_bar(self._frame, Message("Predict a file"), self._opened.saved):
            self._downloads = box()
        if not self._form["files"]:
            with box("page narrow"):
                self._drop_zone(Message("Drop the file to predict here")).classes("large")
                self._draw_needs()
            return
        with box("split"):
            self._result = box("fill")
            with box("panel"):
                self._draw_choices()
        await self._predict()

    def _drop_zone(self, label: Message) -> DropZone:
        async def take(files: list[Path]) -> None:
            folder, workspace = self._frame.project.folder, self._frame.workspace
            self._form.set(files=[workspace.copy_in(file, folder, TOOL) for file in files])
            self._frame.redraw()

        return DropZone(label, take, hint=Message("As it was saved: it needs no cleaning first"))

    def _draw_needs(self) -> None:
        text(Message("It needs these columns, in any order:"), "aside")
        with box("line"):
            columns = self._opened.model.columns
            for name in columns[:COLUMNS_NAMED]:
                text(name, "column-name")
            if len(columns) > COLUMNS_NAMED:
                text(Message("{count:,} other columns", count=len(columns) - COLUMNS_NAMED))

    def _draw_choices(self) -> None:
        form, model = self._form, self._opened.model
        names = Joined([Path(file).name for file in form["files"]], most=3)
        heading(str(names), 3)
        self._drop_zone(Message("Drop another file"))
        form.checkbox("with_reasons", Message("Give three reasons for each row"))
        if not len(model.classes):
            label = Message("Give a range that is {share:.0%} likely", share=COVERAGE)
            form.checkbox("with_range", label)
        to_act_on = form.checkbox("to_act_on", Message("List only the rows to act on"))
        with box("stack under-tick") as worth:
            self._draw_worth()
        worth.set_visibility(form["to_act_on"])
        to_act_on.on_value_change(lambda event: worth.set_visibility(event.value))
        with ui.expansion(str(Message("How the file is read"))).classes("more") as reading:
            reading.set_value(bool(form.options(*READING)))
            with box("stack"):
                self._draw_reading()

    def _draw_worth(self) -> None:
        form, spec = self._form, self._opened.model.target_spec
        if spec.classes:
            classes = as_text(pl.Series(spec.classes)).to_list()
            if form["of"] not in classes:
                form.values["of"] = classes[spec.positive]
            form.select("of", Message("The outcome that you want to spot"), classes)
            form.number("gain", Message("Gain for each one that you catch"))
        else:
            form.number("gain", Message('Gain for each unit of "{target}"', target=spec.name))
        form.number("cost", Message("Cost of acting on a row"))
        form.number("top", Message("Keep only this many of the best rows"), whole=True)

    def _draw_reading(self) -> None:
        form = self._form
        text(Message("What you leave blank is worked out from the file."), "aside")
        form.text("sheet", Message("Name of the sheet"))
        form.number("header_row", Message("Row of the header, or 0 for none"), whole=True)
        form.text("encoding", Message("Text encoding, such as gbk"))
        form.select("day_first", Message("Order of dates"), answers_to("day_first"), clearable=True)
        form.select("decimal", Message("Decimal mark"), answers_to("decimal"), clearable=True)

    def _draw_answers(self, refusal: Message) -> None:
        """A button for each way in which a file that reads two ways could be read."""

        def take(option: Option) -> None:
            self._form.set(**{option.name: option.value})
            self._frame.redraw()

        for option in offered_options(refusal):
            if option.name in READING and option in ANSWERS:
                button(ANSWERS[option], partial(take, option))

    def _options(self) -> dict[str, Any]:
        """The keywords of `predict` that the choices stand for, beside those of reading."""
        form, has_classes = self._form, bool(len(self._opened.model.classes))
        options: dict[str, Any] = {"reasons": N_REASONS} if form["with_reasons"] else {}
        if form["with_range"] and not has_classes:
            options["interval"] = f"{COVERAGE:.0%}"
        if form["to_act_on"]:
            options |= form.options("top")
            options |= form.options("of") if has_classes else {}
            options |= form.options("gain", "cost") if form["gain"] else {}
        return options

    async def _predict(self) -> None:
        project, opened = self._frame.project, self._opened
        files = [project.file(name) for name in self._form["files"]]
        options, reading = self._options(), self._form.options(*READING)
        work = partial(predict_files, opened, files, options, reading)
        inputs, label = (opened.path, files, options, reading), Message("Predicting")
        self._downloads.clear()
        with self._result.clear():
            predicted = await result_of(project, TOOL, inputs, work, label, self._draw_answers)
            if predicted is None:
                return
            project.set_steps(TOOL, [predicted.step])
            with box("summary"):
                blocks(predicted.predictions.overview())
                if predicted.is_training_file:
                    seen = Message(
                        "The model learnt from this very file, so it does better here than it "
                        "will on new rows."
                    )
                    text(seen, "note")
                if predicted.evaluation:
                    _draw_evaluation(predicted.evaluation)
            DataGrid(predicted.view)

        def output(suffix: str) -> Output:
            place = project.download_path(f"{files[0].stem}.predictions{suffix}")
            return predicted.predictions.outputs(place)[0]

        with self._downloads:
            download_menu(
                {
                    Message("Predictions, for Excel"): partial(output, ".xlsx"),
                    Message("Predictions, as CSV"): partial(output, ".csv"),
                }
            )


def _draw_evaluation(evaluation: Evaluation) -> None:
    title = Message("This file has the true answers too. See how well the model did")
    with ui.expansion(str(title)).classes("more"):
        blocks(evaluation.overview())
