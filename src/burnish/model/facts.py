"""Facts that a model's file keeps, each of which can say itself in any language.

A class's tag and its fields' names are part of the file format.
"""

from typing import Literal

import msgspec

from burnish.messages import Joined, Message, Names, Option, Words


class Fact(msgspec.Struct, frozen=True):
    """Something that a search found."""

    def words(self) -> Words:
        """The fact as a reader is told it."""
        raise NotImplementedError


class Sentence(Fact, frozen=True, tag="sentence"):
    """Words as they were first said, which is all that format 1 kept."""

    text: str

    def words(self) -> Words:
        return self.text


Reason = Literal["empty", "constant", "identifier", "group", "dropped", "leak"]


class Unused(Fact, frozen=True, tag="unused"):
    """Why a column was left out. `partners` are the columns that a leak needs beside it."""

    reason: Reason
    partners: tuple[str, ...] = ()

    def words(self) -> Words:
        if self.partners:
            return Message("with {names}, it gives the target away", names=Names(self.partners))
        return {
            "empty": Message("it is empty"),
            "constant": Message("it has the same value in every row"),
            "identifier": Message("it is an identifier, different in nearly every row"),
            "group": Message("it names the groups, and new rows will belong to others"),
            "dropped": Message("it was dropped on request"),
            "leak": Message("it gives the target away"),
        }[self.reason]


class Settings(Fact, frozen=True, tag="settings"):
    """What sets a candidate apart from its learner's others."""

    view: str = "plain"
    power: float = 1.0  # of the target; 0 is the logarithm
    rows: int | None = None
    values: dict[str, bool | int | float | str] = {}

    def words(self) -> Words:
        view = {
            "crosses": Message("with ratios and group statistics"),
            "components": Message("with PCA and LDA components"),
            "selected": Message("on the columns that matter most"),
            "adaboost": Message("on AdaBoost's columns"),
        }.get(self.view)
        power = {0.5: Message("root of the target"), 0.0: Message("log of the target")}
        rows = Message("{rows:,} rows", rows=self.rows) if self.rows else None
        values = [
            f"{name}={value:.3g}" if isinstance(value, float) else f"{name}={value}"
            for name, value in self.values.items()
        ]
        parts = [part for part in (view, power.get(self.power), rows, *values) if part]
        return Message("{details}", details=Joined(parts, most=len(parts)))


class ReadingWarnings(Fact, frozen=True, tag="reading warnings"):
    """Parts of the file that could not be had. Their words may quote a title or a footnote."""

    count: int

    def words(self) -> Words:
        return Message.plural(
            "Reading the table gave {count:,} warning, which was shown at the time.",
            "Reading the table gave {count:,} warnings, which were shown at the time.",
            count=self.count,
        )


class Unlabelled(Fact, frozen=True, tag="unlabelled"):
    """Rows with no usable target. The examples are cells that several rows share."""

    rows: int
    examples: tuple[str, ...] = ()

    def words(self) -> Words:
        if self.examples:
            return Message.plural(
                "Left out of training: {count:,} row with no usable target (such as {examples}).",
                "Left out of training: {count:,} rows with no usable target (such as {examples}).",
                count=self.rows,
                examples=Names(self.examples),
            )
        return Message.plural(
            "Left out of training: {count:,} row with no usable target.",
            "Left out of training: {count:,} rows with no usable target.",
            count=self.rows,
        )


class StrayLabels(Fact, frozen=True, tag="stray labels"):
    """Rows whose label is too rare to be a class. A lone label may be anything, so none is kept."""

    rows: int

    def words(self) -> Words:
        return Message.plural(
            "Left out of training: {count:,} row whose label is far too rare to be a class. To "
            "learn every label, use {option}.",
            "Left out of training: {count:,} rows whose labels are far too rare to be classes. To "
            "learn every label, use {option}.",
            count=self.rows,
            option=Option("task", "multiclass"),
        )


class MergedLabels(Fact, frozen=True, tag="merged labels"):
    """Other spellings of a class."""

    label: str
    spellings: tuple[str, ...]

    def words(self) -> Words:
        return Message(
            'In the target, "{label}" was also written as {spellings}.',
            label=self.label,
            spellings=Names(self.spellings),
        )


class TargetReading(Fact, frozen=True, tag="target reading"):
    """How a target was read that could have been read another way."""

    read_as: Literal["classes", "amounts", "midpoints", "mark"]
    count: int = 0  # of its distinct values; for a mark, of its blanks

    def words(self) -> Words:
        return {
            "classes": Message(
                "The target's {count} whole numbers were taken for classes. If they are amounts, "
                "use {option}.",
                count=self.count,
                option=Option("task", "regression"),
            ),
            "amounts": Message(
                "The target's {count} whole numbers were taken for counts or ratings. If they are "
                "classes, use {option}.",
                count=self.count,
                option=Option("task", "multiclass"),
            ),
            "midpoints": Message(
                "In the target, a range was read as its middle, and a bound as its end."
            ),
            "mark": Message(
                "The target is a mark or nothing, so its {count:,} blank rows make the other "
                "class.",
                count=self.count,
            ),
        }[self.read_as]


class NearLeak(Fact, frozen=True, tag="near leak"):
    """A column that stays, though it all but tells the target."""

    column: str

    def words(self) -> Words:
        return Message(
            '"{column}" alone nearly tells the target. If it will not be known at the time of '
            "predicting, use {option}.",
            column=self.column,
            option=Option("drop", self.column),
        )


class MissingLibrary(Fact, frozen=True, tag="missing library"):
    """A learner that this system cannot load."""

    learner: str
    error: str

    def words(self) -> Words:
        return Message(
            'The learner "{learner}" was left out, because a system library is missing ({error}).',
            learner=self.learner,
            error=self.error,
        )


Cause = Literal["interrupted", "cluster lost", "no time"]


class CutShort(Fact, frozen=True, tag="cut short"):
    """What ended a search early."""

    cause: Cause

    def words(self) -> Words:
        return {
            "interrupted": Message(
                "The search was interrupted. This is the best model that it had found."
            ),
            "cluster lost": Message(
                "The cluster was lost during the search. This is the best model found by then."
            ),
            "no time": Message(
                "There was time for only one quick model. For a better one, raise {option}.",
                option=Option("time"),
            ),
        }[self.cause]


class LevelledOff(Fact, frozen=True, tag="levelled off"):
    """A search that ended by itself, because its last `candidates` had gained nothing."""

    candidates: int

    def words(self) -> Words:
        return Message(
            "The search levelled off and ended early: its last {count:,} candidates gained "
            "nothing. More rows or columns would help more than more time.",
            count=self.candidates,
        )


class Sampled(Fact, frozen=True, tag="sampled"):
    """Only some of the labelled rows were learnt from."""

    rows: int
    total: int

    def words(self) -> Words:
        return Message(
            "A random {rows:,} of the {total:,} rows were used, as time and memory allowed.",
            rows=self.rows,
            total=self.total,
        )


class Failures(Fact, frozen=True, tag="failures"):
    """Candidates that raised an error."""

    count: int

    def words(self) -> Words:
        return Message.plural(
            "{count:,} candidate failed, and the search went on. The leaderboard says why.",
            "{count:,} candidates failed, and the search went on. The leaderboard says why.",
            count=self.count,
        )


Note = (
    Sentence
    | ReadingWarnings
    | Unlabelled
    | StrayLabels
    | MergedLabels
    | TargetReading
    | NearLeak
    | MissingLibrary
    | CutShort
    | LevelledOff
    | Sampled
    | Failures
)
