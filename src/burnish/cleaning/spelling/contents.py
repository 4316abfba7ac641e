"""What a column holds, as far as that bears on typos: codes, people, other names, or remarks."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from burnish.cells.folding import IDEOGRAPH
from burnish.cleaning.spelling.channel import Floats
from burnish.cleaning.spelling.edits import Edit, Operation, Site
from burnish.cleaning.tally import Tally
from burnish.matching.dictionary import is_everyday

PROBED_VALUES = 200
SMALL_ALPHABET, FEWEST_CODES = 6, 20  # characters, and the values that they must spell
# Factors on the prior that a neighbour is real. Names are spelt every way on purpose, most of all
# people's, but seldom with a letter added or two swapped.
PEOPLE_PRIOR = 30.0
NAME_PRIORS = dict(zip(Operation, (3.0, 1.5, 6.0, 1.5, 10.0, 10.0), strict=True))
FEWEST_WORDS, EVERYDAY_SHARE = 30, 0.7  # with a smaller share of everyday words, they are names
ENGLISH_SHARE = 0.1  # with a smaller one, they are not English
# Remarks are mostly different, run to a sentence, and often speak of "I" or "you".
DISTINCT_SHARE, SHORTEST_REMARK, PERSONAL_SHARE = 0.5, 30, 0.25
_PERSONAL = r"(?i)(?:^|\s)(?:i\s+\pL|i['’]|(?:me|my|we|our|your?)\b)|[我你]"
_HEXADECIMAL = r"(?i)^(?:(?:#|0x)[0-9a-f]+|\{?[0-9a-f-]{16,}\}?)$"
_SURNAME_FIRST = r"^\p{Lu}[^\d,]+, ?(\p{Lu}\p{L}{2,})[^\d,]*$"
_ROLES = "player|author|person|employee|artist|student|actor|director|patient|passenger"
_PEOPLE = re.compile(
    r"(?:sur|last|first|given|family|middle|full|fore|user|nick|\b[fl])[\W_]?name|e-?mail"
    rf"|name[\W_]?(?:last|first|given)|\b(?:{_ROLES})s?\b|(?:{_ROLES}|character)[\W_]?name"
    "|导演|演员|联系人|姓名|名字|昵称|用户名|作者|^姓$",
    re.IGNORECASE,
)


def holds_codes(values: pl.Series) -> bool:
    """Whether many values are of one width, hexadecimal, or spelt with a few letters as DNA is."""
    if len(values) < FEWEST_CODES:
        return is_hexadecimal(values)
    probed = values.head(PROBED_VALUES)
    text = "".join(probed)
    lettered = text.isascii() and text.isalnum() and sum(map(str.isalpha, text)) * 4 > len(text)
    one_width = probed.str.len_chars().n_unique() == 1
    few_letters = sum(map(str.isalnum, set(text))) <= SMALL_ALPHABET
    return (lettered and one_width) or few_letters or is_hexadecimal(values)


def is_hexadecimal(values: pl.Series) -> bool:
    """Whether most values are colours, hashes or the like, in which a to f are digits."""
    probed = values.head(PROBED_VALUES)
    return 2 * probed.str.contains(_HEXADECIMAL).sum() > len(probed)


def holds_people(values: pl.Series) -> bool:
    """Whether the header says that the column names people, or its values read "Surname, Given".

    After the comma of a place come a few regions, and after that of a person many names.
    """
    if _PEOPLE.search(values.name):
        return True
    if len(values) < FEWEST_WORDS:
        return False
    probed = _even_sample(values)
    chinese_names = probed.str.contains(f"^{IDEOGRAPH}{{2,3}}$").arg_true()
    if values.name.lower() == "name" and len(chinese_names) >= EVERYDAY_SHARE * len(probed):
        return True
    given = probed.str.extract(_SURNAME_FIRST).drop_nulls()
    return len(given) >= EVERYDAY_SHARE * len(probed) and given.n_unique() * 2 > len(given)


def holds_remarks(column: Tally) -> bool:
    """Whether the cells are people's own words, such as comments, reviews or open answers."""
    values = column.distinct
    if len(values) < max(FEWEST_WORDS, DISTINCT_SHARE * column.counts.sum()):
        return False
    probed = _even_sample(values)
    is_long = probed.str.len_bytes().sum() >= SHORTEST_REMARK * len(probed)  # an ideograph is three
    return is_long and probed.str.contains(_PERSONAL).sum() >= PERSONAL_SHARE * len(probed)


def holds_english(values: pl.Series) -> bool:
    """Whether enough words are everyday ones for the dictionary to speak of the others."""
    return _everyday_share(values) >= ENGLISH_SHARE


def _even_sample(values: pl.Series) -> pl.Series:
    return values.gather_every(len(values) // PROBED_VALUES + 1)


def _everyday_share(values: pl.Series) -> float:
    """Of a spread of the values' longer words. It is 1 where they are too few to tell."""
    spread = _even_sample(values).to_list()
    words = re.findall("[a-z]{4,}", " ".join(spread).lower())
    return sum(map(is_everyday, words)) / len(words) if len(words) >= FEWEST_WORDS else 1.0


def name_prior(values: pl.Series, edits: Sequence[Edit]) -> Floats | float:
    """How much likelier each edit is to give a real value, because the column holds names.

    It does if its header says so, or if the dictionary lacks many of its words.
    """
    if not edits or holds_people(values):
        return PEOPLE_PRIOR
    if _everyday_share(values) >= EVERYDAY_SHARE:
        return 1.0
    return np.array(
        [1 if edit.site == Site.MALFORMED else NAME_PRIORS[edit.operation] for edit in edits]
    )
