"""The account of a search for duplicates: records side by side, the doubtful ones first."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from burnish.cells.text import as_text
from burnish.ledger.schema import GROUP
from burnish.linking.records.proposals import DUPLICATE, LIKELY, POSSIBLE, Linked
from burnish.linking.records.resolve import AGREE, ALIKE, BLANK, DIFFER
from burnish.messages import Message, Option, Sentences, Words
from burnish.report.page import MOST_ROWS, Block, Bullets, Figures, Section, Table, Text

IN_A_TERMINAL, IN_A_REPORT = 4, MOST_ROWS // 2  # pairs
TERMINAL_COLUMNS, REPORT_COLUMNS, LONGEST = 3, 8, 60
HOW_TO_REVIEW = Message(
    "Use {everything} to merge every likely duplicate, or {one} for one. To decide each, edit the "
    "ledger's applied column and pass it to {review}.",
    everything=Option("accept", True),
    one=Option("accept", ["ID"]),
    review=Option("review"),
)


def counts(linked: Linked) -> dict[str, int]:
    """The first table's rows, the entities, and the ledger's lines by what became of them."""
    lines = linked.ledger.changes
    waiting = lines.filter(~pl.col("applied"))["rule"]
    return {
        "rows": linked.raws[0].cells.height,
        "entities": int(linked.entities.max(initial=-1)) + 1,
        "merged": int(lines["applied"].sum()),
        "likely": int((waiting == LIKELY).sum()),
        "possible": int((waiting == POSSIBLE).sum()),
    }


def overview(linked: Linked, remarks: Sequence[Words]) -> list[Block]:
    """The figures, and the likeliest of the pairs that wait for a decision."""
    waiting = _links(linked).filter(~pl.col("applied"), pl.col("rule") != DUPLICATE)
    blocks: list[Block] = [_figures(linked)]
    if waiting.height:
        pairs = _side_by_side(linked, waiting, IN_A_TERMINAL, TERMINAL_COLUMNS, Message("To check"))
        blocks += [pairs, Text(HOW_TO_REVIEW)]
    return [*blocks, Bullets(remarks)]


def sections(linked: Linked, remarks: Sequence[Words]) -> list[Section]:
    """The whole report."""
    links, applied, rule = _links(linked), pl.col("applied"), pl.col("rule")
    parts = {
        Message("To check: likely duplicates"): links.filter(~applied, rule == LIKELY),
        Message("Merged, the least sure first"): links.filter(applied).reverse(),
        Message("Possible: variants, relatives and other near misses"): links.filter(
            ~applied, rule == POSSIBLE
        ),
    }
    opening: list[Block] = [Text(_headline(linked)), _figures(linked), Bullets(remarks)]
    if not links["applied"].all():
        opening.append(Text(HOW_TO_REVIEW))
    found = [Section(Message("Summary"), opening)]
    for heading, chosen in parts.items():
        table = _side_by_side(linked, chosen, IN_A_REPORT, REPORT_COLUMNS)
        found.append(Section(heading, [table if table.rows else Text(Message("None."))]))
    return [*found, Section(Message("Columns"), [_columns(linked)])]


def _headline(linked: Linked) -> Sentences:
    """What was found, and what is left to do."""
    figures = counts(linked)
    rows, merged = figures["rows"], figures["merged"]
    if len(linked.raws) > 1:
        found = Message.plural(
            "{count:,} of the {rows:,} rows was found in the second table.",
            "{count:,} of the {rows:,} rows were found in the second table.",
            count=merged,
            rows=rows,
        )
    elif merged:
        found = Message.plural(
            "{count:,} of the {rows:,} rows repeats another, which leaves {entities:,} once it is "
            "merged.",
            "{count:,} of the {rows:,} rows repeat another, which leaves {entities:,} once they "
            "are merged.",
            count=merged,
            rows=rows,
            entities=figures["entities"],
        )
    else:
        found = Message("No row is surely a duplicate, so nothing was merged.")
    likely = Message.plural(
        "{count:,} likely duplicate waits for someone to check it.",
        "{count:,} likely duplicates wait for someone to check them.",
        count=figures["likely"],
    )
    possible = Message.plural(
        "{count:,} row is close to another but may be a different thing, so it was left alone.",
        "{count:,} rows are close to others but may be different things, so they were left alone.",
        count=figures["possible"],
    )
    waiting = [each for each in (likely, possible) if each.values["count"]]
    return Sentences([found, *waiting])


def _figures(linked: Linked) -> Figures:
    labels = {
        "rows": Message("Rows"),
        "entities": Message("Entities"),
        "merged": Message("Rows merged"),
        "likely": Message("Likely, to check"),
        "possible": Message("Possible"),
    }
    if len(linked.raws) > 1:
        del labels["entities"]
        labels["merged"] = Message("Rows found in the second table")
    figures = counts(linked)
    return Figures({label: f"{figures[key]:,}" for key, label in labels.items()})


def _links(linked: Linked) -> pl.DataFrame:
    """The proposed links with their groups and what became of them, the likeliest first."""
    scores = linked.pair_table["score"].gather(linked.links["pair"])
    lines = linked.ledger.lines.select("row", "rule", "applied", GROUP)
    return linked.links.with_columns(scores).join(lines, on="row").sort(-pl.col("score"), "row")


def _side_by_side(
    linked: Linked, links: pl.DataFrame, most: int, most_columns: int, caption: Words = ""
) -> Table:
    """Two rows for each link: its own record, and under it its partner's."""
    shown, names = links.head(most), linked.telling_columns(most_columns)
    places = (
        linked.addresses(shown["row"], 0),
        linked.addresses(shown["partner"] - linked.split, -1),
    )
    ours, theirs = (_cells(linked.table.select(names)[shown[side]]) for side in ("row", "partner"))
    rows: list[Sequence[object]] = []
    # Both rows have the group, so that a search for it finds the pair.
    for at, (group, score) in enumerate(shown.select(GROUP, "score").rows()):
        rows += [
            (group, score, places[0][at], *ours[at]),
            (group, None, places[1][at], *theirs[at]),
        ]
    header: tuple[Words, ...] = (Message("Group"), Message("Score"), Message("Row"), *names)
    return Table(header, rows, caption, total=2 * links.height)


def _cells(records: pl.DataFrame) -> list[tuple[str | None, ...]]:
    text = pl.DataFrame([as_text(cells) for cells in records])
    is_long = pl.all().str.len_chars() > LONGEST
    return text.select(
        pl.when(is_long).then(pl.all().str.head(LONGEST) + "…").otherwise(pl.all())
    ).rows()


def _columns(linked: Linked) -> Table:
    """How each column stands in the pairs that were merged."""
    pairs = linked.pairs
    verdicts = pairs.verdicts[linked.entities[pairs.left] == linked.entities[pairs.right]]
    rows = [
        (name, *(int(np.sum(column == each)) for each in (AGREE, ALIKE, DIFFER, BLANK)))
        for name, column in zip(linked.columns, verdicts.T, strict=True)
    ]
    header = (
        Message("Column"),
        Message("Agree"),
        Message("Alike"),
        Message("Differ"),
        Message("Blank"),
    )
    return Table(header, rows, Message("Merged pairs, by what each compared column says of them"))
