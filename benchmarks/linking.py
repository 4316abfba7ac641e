"""Duplicate records beside Splink, and a join beside pandas, on invented people.

usage: linking.py [WORD ...]
"""

import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from harness import Case, main

SYLLABLES = [c + v + e for c in "bcdfghjklmnprstvw" for v in "aeiou" for e in ("", "n", "r", "l")]
FIELDS = ("first_name", "surname", "born", "street", "town", "postcode", "email")


def words(rng: np.random.Generator, distinct: int, rows: int) -> pl.Series:
    """Invented names, of which a few are common and most are rare (Zipf's law)."""
    parts = rng.choice(SYLLABLES, (distinct, 3))
    pool = pl.Series(["".join(part[: 2 + n % 2]).title() for n, part in enumerate(parts)])
    shares = 1 / (np.arange(distinct) + 10)
    return pool.gather(rng.choice(distinct, rows, p=shares / shares.sum()))


def people(rows: int, repeated: float = 0.2, seed: int = 0) -> pl.DataFrame:
    """People in households, some of whom were entered again with slips, blanks or a new address."""
    rng = np.random.default_rng(seed)
    n = round(rows * (1 - repeated))
    n_homes = n * 2 // 3
    homes = pl.DataFrame({
        "surname": words(rng, 20_000, n_homes),
        "street": pl.Series(rng.integers(1, 200, n_homes)).cast(pl.String)
        + " " + words(rng, 8_000, n_homes) + " Road",
        "town": words(rng, 500, n_homes),
    }).with_columns(
        postcode=pl.col("town").str.head(2).str.to_uppercase() + digits(rng, 4, n_homes)
    )  # fmt: skip
    table = homes[rng.integers(0, n_homes, n)].with_columns(
        first_name=words(rng, 2_000, n),
        born=pl.Series(rng.integers(-12_000, 13_000, n)).cast(pl.Date).cast(pl.String),
    )
    email = pl.format("{}.{}{}@example.org", "first_name", "surname", digits(rng, 2, n))
    table = table.with_columns(email=email.str.to_lowercase()).select(FIELDS)
    table = table.with_row_index("person")

    again = table[rng.integers(0, n, rows - n)]
    moved = pl.Series(rng.random(again.height) < 0.1)
    elsewhere = homes[rng.integers(0, n_homes, again.height)].drop("surname")
    again = again.with_columns(new.zip_with(moved, again[new.name]) for new in elsewhere)
    again = again.with_columns(mistyped(rng, again[name]) for name in FIELDS)
    return pl.concat([table, again]).sample(fraction=1, shuffle=True, seed=seed)


def digits(rng: np.random.Generator, width: int, rows: int) -> pl.Series:
    return pl.Series(rng.integers(10 ** (width - 1), 10**width, rows)).cast(pl.String)


def mistyped(rng: np.random.Generator, cells: pl.Series) -> pl.Series:
    """One cell in ten is blank, and one in seven has another letter or digit."""
    slipped = cells.to_list()
    for row in np.flatnonzero(rng.random(len(cells)) < 0.15):
        text = slipped[row]
        place = len(text) - 1 if cells.name == "born" else rng.integers(len(text))
        other = rng.choice(list("12345678" if text[place].isdigit() else "aeioulnrst"))
        slipped[row] = text[:place] + other + text[place + 1 :]
    return pl.Series(cells.name, slipped).scatter(
        np.flatnonzero(rng.random(len(cells)) < 0.1), None
    )


def with_burnish(rows: int, _: Path) -> Callable[[], object]:
    import burnish

    table = people(rows).drop("person")
    burnish.duplicates(table.head(100))  # compile
    return lambda: burnish.duplicates(table).table


def with_splink(rows: int, _: Path) -> Callable[[], object]:
    """As its tutorial does: blocking rules, a comparison for each column, EM twice, clustering."""
    import splink.comparison_library as compare
    from splink import DuckDBAPI, Linker, SettingsCreator, block_on

    table = people(rows).drop("person").with_row_index("unique_id").to_pandas()
    rules = [
        block_on("first_name", "surname"), block_on("surname", "born"), block_on("email"),
        block_on("first_name", "born"), block_on("postcode", "first_name"), block_on("street"),
    ]  # fmt: skip
    comparisons = [
        compare.NameComparison("first_name"),
        compare.NameComparison("surname"),
        compare.DateOfBirthComparison("born", input_is_string=True),
        compare.DamerauLevenshteinAtThresholds("street", [1, 2]),
        compare.ExactMatch("town").configure(term_frequency_adjustments=True),
        compare.DamerauLevenshteinAtThresholds("postcode", 1),
        compare.EmailComparison("email"),
    ]
    settings = SettingsCreator(
        link_type="dedupe_only",
        comparisons=comparisons,
        blocking_rules_to_generate_predictions=rules,
    )

    def link() -> object:
        database = DuckDBAPI()
        linker = Linker(database.register(table), settings)
        logging.getLogger("splink").setLevel(logging.ERROR)
        linker.training.estimate_probability_two_random_records_match([block_on("email")], 0.6)
        linker.training.estimate_u_using_random_sampling(max_pairs=1e6)
        for rule in (block_on("first_name", "surname"), block_on("born")):
            linker.training.estimate_parameters_using_expectation_maximisation(rule)
        pairs = linker.inference.predict(threshold_match_probability=0.5)
        clusters = linker.clustering.cluster_pairwise_predictions_at_threshold(pairs, 0.95)
        return clusters.as_pandas_dataframe()

    return link


def orders_and_customers() -> tuple[pl.DataFrame, pl.DataFrame]:
    rng = np.random.default_rng(0)
    customers = people(100_000, repeated=0).drop("email")
    customers = customers.with_columns(person=pl.format("C{}", "person"))
    orders = pl.DataFrame({
        "customer": customers["person"].gather(rng.integers(0, customers.height, 1_000_000)),
        "quantity": rng.integers(1, 9, 1_000_000),
        "price": rng.uniform(5, 900, 1_000_000).round(2),
    })  # fmt: skip
    return orders, customers


def join_with_burnish(_: Path) -> Callable[[], object]:
    import burnish

    orders, customers = orders_and_customers()
    return lambda: burnish.join(orders, customers).table


def join_with_pandas(_: Path) -> Callable[[], object]:
    orders, customers = (table.to_pandas() for table in orders_and_customers())

    def join() -> object:
        left = orders["customer"].str.strip().str.lower()
        right = customers["person"].str.strip().str.lower()
        return orders.merge(customers, "left", left_on=left, right_on=right, validate="m:1")

    return join


CASES = [
    Case(
        "duplicates, 50,000 people",
        partial(with_burnish, 50_000),
        "Splink",
        partial(with_splink, 50_000),
    ),
    Case("duplicates, 250,000 people", partial(with_burnish, 250_000)),
    Case("duplicates, 1,000,000 people", partial(with_burnish, 1_000_000)),
    Case(
        "join, 1,000,000 orders to 100,000 customers, finding the key",
        join_with_burnish,
        "pandas, given the key",
        join_with_pandas,
    ),
]

if __name__ == "__main__":
    main(CASES)
