"""The groups of rows in which a model errs clearly more than elsewhere."""

from collections.abc import Sequence

from burnish.messages import Message
from burnish.model.sections.values import Types, group_words
from burnish.report.page import Block, Table, Text, shown
from burnish.scoring.subgroups import WeakGroup
from burnish.scoring.target import TargetSpec


def weak_group_blocks(
    target_spec: TargetSpec, weak: Sequence[WeakGroup] | None, types: Types
) -> list[Block]:
    """A table of the groups. None is a model of format 1, in which none were looked for."""
    if weak is None:
        return []
    if not weak:
        return [Text(weakest_words(target_spec, weak, types))]

    def figure(error: float) -> object:
        return round(100 * error, 1) if target_spec.classes else error

    rows = [
        (
            group_words(each.group, types),
            each.rows,
            *map(figure, (each.error, each.error_elsewhere, each.error_of_guess)),
        )
        for each in weak
    ]
    if target_spec.classes:
        errors = Message("Wrong here, %"), Message("Wrong elsewhere, %"), Message("A guess here, %")
    else:
        errors = Message("Average miss here"), Message("Miss elsewhere"), Message("A guess's miss")
    header = [Message("Rows where"), Message("Rows"), *errors]
    meaning = Message(
        "Each of these gaps is too large for chance. A guess gives every row of the group its "
        "usual answer: where the model does no better, it cannot tell those rows apart."
    )
    return [Table(header, rows, Message("Where it does clearly worse")), Text(meaning)]


def weakest_words(target_spec: TargetSpec, weak: Sequence[WeakGroup], types: Types) -> Message:
    """The surest of the weak groups, in one sentence."""
    if not weak:
        return Message("No group of rows was found in which it does clearly worse.")
    first = weak[0]
    if target_spec.classes:
        return Message(
            "It errs more where {group}: there it is wrong for {here:.0%} of rows, against "
            "{elsewhere:.0%} elsewhere.",
            group=group_words(first.group, types),
            here=first.error,
            elsewhere=first.error_elsewhere,
        )
    return Message(
        "It errs more where {group}: there it is off by {here} on average, against {elsewhere} "
        "elsewhere.",
        group=group_words(first.group, types),
        here=shown(first.error),
        elsewhere=shown(first.error_elsewhere),
    )
