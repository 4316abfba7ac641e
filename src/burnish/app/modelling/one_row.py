"""A form that predicts one row, and shows its reasons as its values change."""

import json
from dataclasses import dataclass
from typing import Any

import burnish
from burnish.app.form import Form
from burnish.app.frame import Frame
from burnish.app.modelling.answer import COVERAGE, N_REASONS, Answer, draw_answer
from burnish.app.modelling.cells import CellInput, cell_inputs
from burnish.app.modelling.saved import TOOL, OpenModel, model_bar, open_model
from burnish.app.results import ONE_WRITER, result_of
from burnish.app.store.record import JobStep
from burnish.app.widgets import box, icon_button, problem, text
from burnish.app.work import Job
from burnish.control import Control
from burnish.errors import BurnishError, Cancelled
from burnish.messages import Message
from burnish.outputs import Earlier, Output, save_all

MOST_BOXES = 60  # the most important columns; a page with thousands of boxes would crawl


async def show(frame: Frame) -> None:
    """Draw the screen."""
    opened = await open_model(frame)
    if opened is None or (cleaned := await frame.cleaned()) is None:
        return

    def prepare(control: Control) -> list[CellInput]:
        _ = opened.model.explainer  # it takes a moment, and only once
        control.checkpoint()
        return cell_inputs(opened.model, cleaned)

    made_from = opened.saved.number, frame.project.fingerprint
    label = Message("Getting the reasons ready")
    if inputs := await result_of(frame.project, "inputs", made_from, prepare, label):
        await RowForm(frame, opened, inputs).draw()


@dataclass
class RowForm:
    """The boxes on the left, and on the right what the model makes of them."""

    frame: Frame
    opened: OpenModel
    inputs: list[CellInput]

    def __post_init__(self) -> None:
        defaults = {"model": None, "example": 0} | {each.key: None for each in self.inputs}
        self._form = Form(self.frame.project, "row", defaults, self._predict)
        self._job: Job[Answer] | None = None

    async def draw(self) -> None:
        """Draw the form, filled as the user left it or else from the table's first row."""
        with model_bar(self.frame, Message("Try one row"), self.opened.saved):
            self._example = text("", "aside")
            icon_button("chevron_left", Message("Previous example"), lambda: self._step(-1))
            icon_button("chevron_right", Message("Next example"), lambda: self._step(1))
        with box("split"):
            self._boxes = box("grow row-boxes")
            self._answer = box("panel wide answer").props('aria-live="polite"')
        if self._form["model"] != self.opened.saved.number:
            self._fill(self._form["example"])
        self._draw_boxes()
        await self._predict()

    async def _step(self, rows: int) -> None:
        self._fill(self._form["example"] + rows)
        self._draw_boxes()
        await self._predict()

    def _fill(self, row: int) -> None:
        row %= len(self.inputs[0].examples)
        cells = {each.key: each.example(row) for each in self.inputs}
        self._form.set(model=self.opened.saved.number, example=row, **cells)

    def _draw_boxes(self) -> None:
        example, n_rows = self._form["example"] + 1, len(self.inputs[0].examples)
        begun = Message(
            "Example {number:,} of {count:,}, from your table", number=example, count=n_rows
        )
        self._example.set_text(str(begun))
        with self._boxes.clear():
            hint = Message("Change any value, or leave it blank. What matters most comes first.")
            text(hint, "aside")
            with box("fields"):
                for each in self.inputs[:MOST_BOXES]:
                    each.draw(self._form)
            if len(self.inputs) > MOST_BOXES:
                text(Message("The columns that matter least keep the example's values."), "aside")

    async def _predict(self) -> None:
        """Show the answer to the form as it now stands. An answer that is overtaken is dropped."""
        row = {each.name: self._form[each.key] for each in self.inputs}
        row = {name: None if cell == "" else cell for name, cell in row.items()}
        if self._job:
            self._job.cancel()
        self._job = Job(lambda control: self._answer_to(row, control))
        try:
            answer = await self._job.result()
        except Cancelled:
            return
        except BurnishError as error:
            answer, refusal = None, error.message
        if self._answer.is_deleted:
            return
        with self._answer.clear():
            if answer:
                draw_answer(answer)
            else:
                problem(refusal)

    def _answer_to(self, row: dict[str, Any], control: Control) -> Answer:
        project, model = self.frame.project, self.opened.model
        options = {} if len(model.classes) else {"interval": f"{COVERAGE:.0%}"}
        answer = Answer(model, row, burnish.predict(model, row, **options), model.explain(row))
        path, content = project.path(TOOL, "row.json"), json.dumps([row], ensure_ascii=False)
        step = JobStep(
            "predict", [self.opened.path, path], options | {"reasons": N_REASONS}, "row.csv"
        )
        with ONE_WRITER:
            control.checkpoint()
            save_all([Output(path, lambda to: to.write_text(content, "utf-8"), Earlier.REPLACE)])
            project.set_steps("row", [step])
        return answer
