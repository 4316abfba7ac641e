"""Names that programs rely on, as a reader sees them.

A ledger's `rule`, a fault's kind, a column's type and a learner keep their English names in tables
that are saved, in `--json` and in options. Only a summary or a page translates them.
"""

from burnish.messages.message import Message, Words

_TERMS = {
    message.template: message
    for message in (
        # The rules of cleaning.
        Message("variant"),
        Message("garbled"),
        Message("typo"),
        Message("vocabulary"),
        Message("dependency"),
        Message("no value"),
        Message("unreadable"),
        Message("estimate"),
        Message("rescaled"),
        Message("reading"),
        Message("correction"),
        Message("fill"),
        Message("outlier"),
        Message("unit slip"),
        Message("not in vocabulary"),
        Message("exception"),
        Message("repeated row"),
        # Those of duplicates.
        Message("duplicate"),
        Message("likely duplicate"),
        Message("possible duplicate"),
        # A sensor's faults, and what is done about them.
        Message("missing"),
        Message("out of range"),
        Message("code"),
        Message("dropout"),
        Message("pulse"),
        Message("stuck"),
        Message("shift"),
        Message("burst"),
        Message("spike"),
        Message("offset"),
        Message("drift"),
        Message("window"),
        Message("mended"),
        Message("flagged"),
        Message("left missing"),
        # Columns' types.
        Message("text"),
        Message("number"),
        Message("integer"),
        Message("boolean"),
        Message("date"),
        Message("datetime"),
        Message("time"),
        Message("duration"),
        # Learners.
        Message("linear"),
        Message("lda"),
        Message("adaboost"),
        Message("bagging"),
        Message("forest"),
        Message("lightgbm"),
        Message("kernel"),
        Message("network"),
    )
}


def term(name: str) -> Words:
    """A rule, kind, type or learner in the reader's language. Another name stays as it is."""
    return _TERMS.get(name, name)
