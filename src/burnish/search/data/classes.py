"""The classes of a target, as a person would count them."""

from collections import Counter

import numpy as np
import polars as pl

from burnish.cells.lexicon import YES_WORDS
from burnish.cells.text import as_text
from burnish.errors import BurnishError, require_known
from burnish.messages import Message, Names, Option
from burnish.model.facts import MergedLabels, Note, StrayLabels
from burnish.scoring.target import BLANK, TargetSpec, label_key
from burnish.search.options import SearchOptions

MOST_CLASSES = 200
POSITIVE_WORDS = YES_WORDS | {"positive", "阳性"}
YES_OR_NO_SHARE = 0.8  # of the rows; with fewer, "N" and "T" are likelier to be codes
CODE_LENGTH = 2  # in so short a label case may carry meaning, as in the genotypes AA, Aa and aa
CODE_SHARE = 1 / 3  # of the commonest spelling's rows, from which such a code stands by itself
MOST_STRAY_ROWS = 2  # of one label
MOST_STRAY_SHARE = 0.02  # of all rows; more are a long tail of real classes
STRAY_RATIO = 20  # the smallest real class has so many times a stray's rows


def learn_classes(
    known: pl.Series, place: Message, options: SearchOptions
) -> tuple[TargetSpec, list[Note]]:
    """`known` is the labels, without nulls. Spellings are merged, and stray labels left out."""
    if known.dtype.is_float() and ((known == known.round()) & (known.abs() < 2**53)).all():
        known = known.cast(pl.Int64)
    counts = Counter(dict(known.alias("label").value_counts().sort("label").iter_rows()))
    notes: list[Note] = []
    if known.dtype == pl.String:
        counts, merged = merge_spellings(counts)
        notes += merged
    if options.task in (None, "binary") and (strays := _strays(counts)):
        notes.append(StrayLabels(sum(counts.pop(label) for label in strays)))
    labels = sorted(counts)
    names = as_text(pl.Series(labels, dtype=known.dtype)).to_list()
    _check_count(names, known, place, options)
    shares = tuple(counts[label] / counts.total() for label in labels)
    positive = _positive(names, shares, options.positive, place) if len(labels) == 2 else 1
    return TargetSpec(known.name, tuple(labels), positive, shares), notes


def merge_spellings(counts: Counter[str]) -> tuple[Counter[str], list[MergedLabels]]:
    """Each label goes to the commonest that differs only in case, or that says the same yes."""
    by_truth = Counter[str | bool]()
    for label, count in counts.items():
        by_truth[label_key(label, yes_or_no=True)] += count
    yes, no = by_truth[True], by_truth[False]
    yes_or_no = min(yes, no) > 0 and yes + no >= YES_OR_NO_SHARE * counts.total()

    merged = Counter[str]()
    commonest: dict[str | bool, str] = {}
    spellings: dict[str, list[str]] = {}
    for label, count in counts.most_common():
        key = label_key(label, yes_or_no)
        main = commonest.setdefault(key, label)
        if isinstance(key, str) and len(key) <= CODE_LENGTH and count >= CODE_SHARE * counts[main]:
            main = label
        merged[main] += count
        if main != label:
            spellings.setdefault(main, []).append(label)
    if len(merged) == 1:
        return counts, []
    return merged, [MergedLabels(main, tuple(others)) for main, others in spellings.items()]


def _strays(counts: Counter[str]) -> list[str]:
    """Labels of a row or two, where all the other classes are far larger."""
    rare = [label for label, count in counts.items() if count <= MOST_STRAY_ROWS]
    sizes = [count for count in counts.values() if count > MOST_STRAY_ROWS]
    if not rare or len(sizes) < 2:
        return []
    rare_sizes = [counts[label] for label in rare]
    are_few = sum(rare_sizes) <= MOST_STRAY_SHARE * counts.total()
    return rare if are_few and min(sizes) >= STRAY_RATIO * max(rare_sizes) else []


def _check_count(
    names: list[str], known: pl.Series, place: Message, options: SearchOptions
) -> None:
    most = min(MOST_CLASSES, max(2, len(known) // 2))
    if len(names) > most:
        if known.dtype.is_numeric():
            remedy = Message("Use {option}.", option=Option("task", "regression"))
        else:
            remedy = Message("Choose another target, or merge its rare values.")
        raise BurnishError(
            "{place}: the target has {count:,} different values in {rows:,} rows, too many to be "
            "classes (at most {most}). {remedy}",
            place=place,
            count=len(names),
            rows=len(known),
            most=most,
            remedy=remedy,
        )
    if len(names) > 2 and (options.task == "binary" or options.positive is not None):
        raise BurnishError(
            "{place}: a binary task and {option} need two classes, but the target has {count}: "
            "{names}.",
            place=place,
            option=Option("positive"),
            count=len(names),
            names=Names(names),
        )


def _positive(names: list[str], shares: tuple[float, ...], asked: object, place: Message) -> int:
    """The class asked for, or else the mark, or one that says yes, or else the rarer."""
    if asked is not None:
        wanted = as_text(pl.Series([asked]))[0]
        keys = [label_key(name, yes_or_no=True) for name in names]
        if wanted not in names and (key := label_key(wanted, yes_or_no=True)) in keys:
            return keys.index(key)
        require_known(wanted, names, Message("class"), str(place))
        return names.index(wanted)
    if BLANK in names:
        return 1 - names.index(BLANK)
    if names in (["0", "1"], ["-1", "1"]):
        return 1
    # Beside any other number than 0, a 1 is only a code.
    says_yes = [name != "1" and name.casefold() in POSITIVE_WORDS for name in names]
    if any(says_yes):
        return says_yes.index(True)
    return 1 - int(np.argmin(shares[::-1]))
