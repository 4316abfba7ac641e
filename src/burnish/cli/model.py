"""`burnish run`, `burnish predict` and `burnish evaluate`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from burnish.cleaning.options import CleanOptions
from burnish.cli import terminal
from burnish.cli.clean import cleaning_options
from burnish.cli.options import AsJson, TableFile, reading_options, with_options
from burnish.files.options import ReadOptions
from burnish.outputs import protect_inputs
from burnish.search.options import COMBINATIONS, DEFAULT_TIME, MODELS, SearchOptions

app = typer.Typer()
ModelFile = Annotated[Path, Argument(metavar="MODEL", help="A model.burnish that run wrote.")]
CLUSTER_HELP = "A Dask scheduler to work on, such as tcp://127.0.0.1:8786."


def _searching(metavar: str, words: str) -> Any:
    return Option(metavar=metavar, help=words, rich_help_panel="The search")


def _judging(metavar: str, words: str) -> Any:
    return Option(metavar=metavar, help=words, rich_help_panel="An honest score")


def search_options(
    time: Annotated[
        float, Option(metavar="SECONDS", help="How long the whole run may take.")
    ] = DEFAULT_TIME,
    metric: Annotated[
        str | None,
        _searching("NAME", "auc, logloss, accuracy, balanced_accuracy or f1; rmse, mae or r2."),
    ] = None,
    task: Annotated[
        str | None, _searching("NAME", "binary, multiclass or regression, if the guess is wrong.")
    ] = None,
    positive: Annotated[
        str | None, _searching("CLASS", "Of two classes, the one to be found.")
    ] = None,
    models: Annotated[
        str | None, _searching("A,B", f"Try only these, of {', '.join(MODELS)}.")
    ] = None,
    combine: Annotated[str | None, _searching("HOW", f"One of {', '.join(COMBINATIONS)}.")] = None,
    trials: Annotated[
        int | None,
        _searching("COUNT", "Try so many candidates, with no clock; this reproduces exactly."),
    ] = None,
    seed: Annotated[int, _searching("NUMBER", "Seeds the folds and the models.")] = 0,
    cluster: Annotated[str | None, _searching("ADDRESS", CLUSTER_HELP)] = None,
    group: Annotated[
        str | None, _judging("COL", "Keep each patient's or customer's rows together.")
    ] = None,
    order_by: Annotated[str | None, _judging("COL", "Validate on later rows only.")] = None,
    drop: Annotated[
        list[str] | None, _judging("COL", "Do not learn from this column. May be repeated.")
    ] = None,
    keep: Annotated[
        list[str] | None, _judging("COL", "Use a column that would be left out. May be repeated.")
    ] = None,
) -> SearchOptions:
    """The options of the search."""
    return SearchOptions(
        time=time,
        metric=metric,
        task=task,
        positive=positive,
        models=models.replace(",", " ").split() if models else None,
        combine=combine,
        trials=trials,
        seed=seed,
        cluster=cluster,
        group=group,
        order_by=order_by,
        drop=drop,
        keep=keep,
    )


@app.command()
@with_options(search=search_options, cleaning=cleaning_options, reading=reading_options)
def run(
    file: TableFile,
    target: Annotated[str, Option(metavar="COL", help="The column to predict.")],
    search: SearchOptions,
    cleaning: CleanOptions,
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
    with terminal.working(f"Reading and cleaning {file}") as say:
        from burnish.jobs.run import run as run_job

        search["progress"] = say
        result = run_job(file, target, out, save_recipe, **search, **cleaning, **reading)
    terminal.show(result, as_json, result.written)


@app.command()
@with_options(reading=reading_options)
def predict(
    model: ModelFile,
    files: Annotated[
        list[Path], Argument(metavar="FILE...", help="New rows, as raw as those of training.")
    ],
    out: Annotated[
        Path,
        Option(metavar="PATH", help="The rows with their predictions: .csv, .xlsx or .parquet."),
    ],
    reading: ReadOptions,
    interval: Annotated[
        str | None,
        Option(metavar="90%", help="Add the low and high ends that cover so many true values."),
    ] = None,
    odds: Annotated[
        str | None,
        Option(metavar="5%", help="Add bookmaker's odds for each class, with this margin."),
    ] = None,
    cluster: Annotated[str | None, Option(metavar="ADDRESS", help=CLUSTER_HELP)] = None,
    as_json: AsJson = False,
) -> None:
    """Predict new rows with a saved model."""
    with terminal.working("Predicting"):
        from burnish.jobs.predict import predict as predict_job

        result = predict_job(
            model, files, out, interval=interval, odds=odds, cluster=cluster, **reading
        )
    terminal.show(result, as_json, [out])


@app.command()
@with_options(reading=reading_options)
def evaluate(
    model: ModelFile,
    file: TableFile,
    reading: ReadOptions,
    out: Annotated[Path, Option(metavar="PATH", help="The report.")] = Path("evaluation.html"),
    as_json: AsJson = False,
) -> None:
    """Score a saved model on newly labelled rows."""
    protect_inputs([out], [model, file])
    with terminal.working("Evaluating"):
        from burnish.jobs.evaluate import evaluate as evaluate_job

        result = evaluate_job(model, file, **reading)
        result.report(out)
    terminal.show(result, as_json, [out])
