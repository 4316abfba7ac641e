"""What a user can ask of `evaluate`."""

from dataclasses import dataclass

from burnish.options import Options, option


@dataclass(frozen=True, kw_only=True)
class EvaluateOptions(Options):
    """What the score is broken down by, and what it is set against."""

    by: tuple[str, ...] = option(
        (), "Also score each group of this column, with an interval.", metavar="COL"
    )
    against: object = option(
        None, "Another model, to say whether this one is really better.", metavar="MODEL"
    )
