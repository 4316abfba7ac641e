"""`burnish odds price`, `implied` and `book`."""

import re
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from burnish.cli import terminal
from burnish.cli.options import AsJson, check_table_output, with_options
from burnish.errors import BurnishError
from burnish.files.options import ReadOptions
from burnish.messages import Message
from burnish.outputs import inputs_of

app = typer.Typer(help="Bookmaker's odds: from probabilities to prices and back.")

SIGNED = {"ignore_unknown_options": True}  # -200 is American odds, not an option
ON_A_FILE = "On a file"
Method = Annotated[
    str,
    Option(
        metavar="NAME",
        help="multiplicative, additive, wpo, power, odds_ratio, shin, balanced_book or jsd.",
    ),
]
Winners = Annotated[int, Option(help="How many of the outcomes win.")]
Format = Annotated[str, Option(metavar="NAME", help="decimal, fractional, american or hong_kong.")]


@app.command()
def price(
    probabilities: Annotated[list[str], Argument(help="One for each outcome: 0.8, 80% or 4/5.")],
    margin: Annotated[
        str | None, Option(metavar="SHARE", help="The overround: 0 for fair odds. Default: 5%.")
    ] = None,
    payout: Annotated[
        str | None,
        Option(metavar="SHARE", help="Instead, the share of fair odds paid, such as 0.95."),
    ] = None,
    method: Method = "multiplicative",
    winners: Winners = 1,
    format: Format = "decimal",
    as_json: AsJson = False,
) -> None:
    """Turn probabilities into odds with a margin."""
    from burnish.jobs.odds.market import price_market
    from burnish.odds import parse_share

    over, paid = (None if share is None else parse_share(share) for share in (margin, payout))
    chances = [parse_share(text) for text in probabilities]
    terminal.show(price_market(chances, over, paid, method, winners, format), as_json)


@app.command(context_settings=SIGNED)
@with_options
def implied(
    odds: Annotated[
        list[str],
        Argument(
            metavar="ODDS... | FILE", help="One market's odds, or a table with a market a row."
        ),
    ],
    reading: ReadOptions,
    method: Method = "multiplicative",
    winners: Winners = 1,
    format: Format = "decimal",
    columns: Annotated[
        str | None, Option(metavar="A,B,C", help="The columns of odds.", rich_help_panel=ON_A_FILE)
    ] = None,
    out: Annotated[
        Path | None,
        Option(
            metavar="PATH",
            help="Default: FILE's name with .implied.csv, in this folder.",
            rich_help_panel=ON_A_FILE,
        ),
    ] = None,
    ragged: Annotated[
        bool,
        Option("--ragged", help="A blank price means no such runner.", rich_help_panel=ON_A_FILE),
    ] = False,
    result: Annotated[
        str | None,
        Option(
            metavar="COL", help="What happened: scores every method.", rich_help_panel=ON_A_FILE
        ),
    ] = None,
    outcomes: Annotated[
        str | None,
        Option(
            metavar="H,D,A",
            help="The result that each of --columns stands for.",
            rich_help_panel=ON_A_FILE,
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Take the margin out of odds, to find the probabilities behind them."""
    _refuse_options(odds)
    if len(odds) > 1 and not (columns or out or result or outcomes):
        from burnish.jobs.odds.market import implied_market

        terminal.show(implied_market(odds, method, winners, format), as_json)
        return
    if len(odds) > 1 or not columns:
        raise BurnishError("Give the odds of every outcome, or one FILE with --columns A,B,C.")
    file = Path(odds[0])
    out = out or Path(f"{'odds' if odds[0] == '-' else file.stem}.implied.csv")
    with terminal.working(Message("Reading {file}", file=file)):
        from burnish.jobs.odds.job import implied_table

        check_table_output(out, inputs_of(file))
        table = implied_table(
            file,
            _items(columns),
            method,
            winners,
            format=format,
            ragged=ragged,
            result=result,
            outcomes=_items(outcomes) if outcomes else None,
            reading=reading,
        )
        written = table.save(out)
    terminal.show(table, as_json, written)


@app.command(context_settings=SIGNED)
def book(
    odds: Annotated[list[str], Argument(help="One for each outcome.")],
    stakes: Annotated[str, Option(metavar="300,700", help="The money taken on each outcome.")],
    probabilities: Annotated[
        str | None, Option(metavar="0.8,0.2", help="Default: those that the odds imply.")
    ] = None,
    format: Format = "decimal",
    as_json: AsJson = False,
) -> None:
    """Show the bookmaker's profit on each outcome, and the stakes that would balance the book."""
    from burnish.jobs.odds.market import book_market
    from burnish.odds import parse_share

    _refuse_options(odds)
    chances = [parse_share(text) for text in _items(probabilities)] if probabilities else None
    terminal.show(book_market(odds, _items(stakes), chances, format), as_json)


def _items(text: str) -> list[str]:
    return [item.strip() for item in re.split("[,，]", text)]


def _refuse_options(odds: list[str]) -> None:
    for word in odds:
        if word.startswith("--"):
            raise BurnishError("There is no option {flag}. See --help.", flag=word)
