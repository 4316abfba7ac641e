"""`burnish repair`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from burnish.cli import terminal
from burnish.cli.options import AsJson, TableFiles, check_table_output, with_options
from burnish.control import Control
from burnish.files.options import ReadOptions
from burnish.messages import Joined, Message
from burnish.outputs import inputs_of
from burnish.reshaping.options import ShapeOptions
from burnish.signals.options import LogOptions, RepairOptions

app = typer.Typer()


@app.command()
@with_options
def repair(
    files: TableFiles,
    log_options: LogOptions,
    repairing: RepairOptions,
    shape: ShapeOptions,
    reading: ReadOptions,
    out: Annotated[
        Path, Option(metavar="PATH", help="The repaired table. Its ledger and report go beside it.")
    ],
    as_json: AsJson = False,
) -> None:
    """Mend what cannot be real in a sensor log, and flag what may be."""
    with terminal.working(Message("Repairing {files}", files=Joined(files, most=3))) as say:
        from burnish.jobs.repair.job import repair_table

        check_table_output(out, inputs_of(*files) + log_options.inputs)
        result = repair_table(
            files,
            log_options=log_options,
            repairing=repairing,
            shape=shape,
            reading=reading,
            control=Control(lambda progress: say(progress.message)),
        )
        say(Message("Writing {path}", path=out))
        written = result.save(out)
    terminal.show(result, as_json, written)
