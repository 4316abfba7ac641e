"""`burnish run`, `burnish predict` and `burnish evaluate`."""

import gc
import sys
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from burnish.cleaning.options import CleanOptions
from burnish.cli import terminal
from burnish.cli.options import AsJson, TableFile, TableFiles, with_options
from burnish.files.options import ReadOptions
from burnish.jobs.evaluate.options import EvaluateOptions
from burnish.jobs.predict.options import STANDARD_OUTPUT, PredictOptions
from burnish.messages import Message
from burnish.model.options import Stakes
from burnish.outputs import check_outputs, inputs_of
from burnish.reshaping.options import ShapeOptions
from burnish.search.options import SearchOptions

GC_ALLOCATIONS = 100_000  # between collections; at the usual 700 they slow importing and compiling

app = typer.Typer()
ModelFile = Annotated[Path, Argument(metavar="MODEL", help="A model.burnish that run wrote.")]


@app.command()
@with_options
def run(
    files: TableFiles,
    target: Annotated[str, Option(metavar="COL", help="The column to predict.")],
    search: SearchOptions,
    stakes: Stakes,
    cleaning: CleanOptions,
    shape: ShapeOptions,
    reading: ReadOptions,
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the results.")] = Path("out"),
    save_recipe: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Keep the cleaning's decisions as JSON, for --recipe.",
            rich_help_panel="Cleaning",
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Clean a table, find the best model, and write both with a ledger and a report."""
    gc.set_threshold(GC_ALLOCATIONS)
    with terminal.working(Message("Starting")) as say:
        from burnish.jobs.run import run as run_job

        search = replace(search, progress=say)
        result = run_job(
            files,
            target,
            out,
            save_recipe,
            search=search,
            stakes=stakes,
            cleaning=cleaning,
            shape=shape,
            reading=reading,
        )
    terminal.show(result, as_json, result.written)


@app.command()
@with_options
def predict(
    model: ModelFile,
    files: Annotated[
        list[Path], Argument(metavar="FILE...", help="New rows, as raw as those of training.")
    ],
    out: Annotated[
        Path,
        Option(
            metavar="PATH",
            help="The rows with their predictions: .csv, .xlsx or .parquet; - for CSV on standard "
            "output.",
        ),
    ],
    predicting: PredictOptions,
    stakes: Stakes,
    reading: ReadOptions,
    as_json: AsJson = False,
) -> None:
    """Predict new rows with a saved model."""
    with terminal.working(Message("Predicting")):
        from burnish.jobs.predict.job import predict as predict_job

        result = predict_job(
            model, files, out, predicting=predicting, stakes=stakes, reading=reading
        )
    with redirect_stdout(sys.stderr if str(out) == STANDARD_OUTPUT else sys.stdout):
        terminal.show(result, as_json, result.written)


@app.command()
@with_options
def evaluate(
    model: ModelFile,
    file: TableFile,
    evaluating: EvaluateOptions,
    stakes: Stakes,
    reading: ReadOptions,
    out: Annotated[Path, Option(metavar="PATH", help="The report.")] = Path("evaluation.html"),
    as_json: AsJson = False,
) -> None:
    """Score a saved model on newly labelled rows."""
    check_outputs([out], inputs_of(model, file, evaluating.against))
    with terminal.working(Message("Evaluating")):
        from burnish.jobs.evaluate.job import evaluate as evaluate_job

        result = evaluate_job(model, file, evaluating=evaluating, stakes=stakes, reading=reading)
        written = result.report(out)
    terminal.show(result, as_json, written)
