"""What each column can say of identity, judged from its name and its cells before any pair is.

Two records of one customer have other row numbers, dates of entry and balances. Two people in one
house have other first names and birthdays. Counting cannot tell these cases apart, so the kind of
column gives the first weights, and the table's own duplicates then correct them.
"""

import re
from collections.abc import Sequence
from enum import Enum

import numpy as np
import polars as pl

from burnish.cells.text import as_text
from burnish.linking.headers import is_key_name, spaced_name

NEARLY_ALL = 0.95
IDENTIFYING = 0.5  # distinct values a row: names, phones and addresses, but not towns
MOST_SERIAL_STEP = 20  # the usual gap between the numbers that a database hands out
FRACTIONAL = 0.3  # of a column of measurements; ages have a few halves
LIFETIME_DAYS = 25 * 365  # birthdays spread over longer, and dates of entry seldom do
PROSE_WORDS = 15  # a cell's mean length, from which it describes a thing and does not name it
LONG_NUMBER = 10**6  # from here a whole number is a phone or an account, not a count
# To see that one column gives another: the rows looked at, and the fewest, in all and for a value.
SAMPLE, FEWEST_ROWS, FEWEST_REPEATS = 2000, 24, 3

_PERSON = re.compile(r"\b(?:(?:first|last|given|family|full|sur|fore|[fl]) ?name)\b|姓名")
_BIRTH = re.compile(r"birth|born|\bdob\b|出生|生日")
_HOME = re.compile(
    r"^(?!.*(?:mail|birth|\bip\b|web))"
    r".*(?:\b(?:addr|address|street|house|suburb|town|city|county|state|zip|zipcode|postcode|postal)\b"
    "|地址|住址|邮编|街道|城市|省份|区县)"
)
_SURNAME = re.compile(r"^(?!.*first).*\b(?:last|family|sur|l) ?name\b")
_PHONE = re.compile(r"phone|\b(?:tel|mobile|fax)\b|电话|手机|联系方式")
_TITLE = re.compile(r"\b(?:name|title|item|product)$|名称|标题|品名|书名|商品$|产品$")
_MODEL = re.compile(r"\b(?:model|modelno|sku|mpn|isbn|ean|upc|barcode|part n\w*)\b|型号|货号|条码")
_VERSION = re.compile(
    r"\b(?:year|edition|version|volume|issue|season|episode|size|colou?r|flavou?r|capacity)"
    r"(?: n\w*)?$|年份|年度|版本|版次|期号|尺码|尺寸|颜色|规格|口味|容量"
)
_AMOUNT = re.compile(
    r"\b(?:amount|balance|price|total|spend|spent|sales|revenue|qty|quantity|points|visits)\b"
    "|金额|余额|价格|单价|总价|数量|积分|消费|次数"
)
LINK_OPENING = r"(?i)^\s*(?:https?://(?:www\.)?|www\.)"
_RANDOM_ID = r"^[0-9a-fA-F]{8}(?:-?[0-9a-fA-F]{4}){4}[0-9a-fA-F]{0,40}$"


class Role(Enum):
    """A kind of column."""

    SERIAL = "serial"  # it numbers the rows, so it is not compared
    CHANGING = "changing"  # an amount or the date of an event, which duplicates often differ in
    MEASURE = "measure"  # the same in a table that names nothing, where it tells things apart
    IMPLIED = "implied"  # another column gives it, as a postcode gives its town
    HOME = "home"  # part of a person's address, which families share and people leave
    ADDRESS = "address"  # that of a firm or a place
    CODES = "codes"  # no column of the table, but the product codes that are found in its others
    VERSION = "version"  # a size, colour, year or edition, which makes another thing of one name
    MODEL = "model"  # a product's code, in which one character makes another product
    PROSE = "prose"  # a description, which each source words its own way
    TITLE = "title"  # the thing's own name: tracks of one album share all the rest
    IDENTIFYING = "identifying"  # few rows share a value
    LINK = "link"  # a web address, which is copied and not worded
    PLAIN = "plain"


FREE_TEXT = (Role.TITLE, Role.IDENTIFYING, Role.ADDRESS)


def roles_of(table: pl.DataFrame, split: int | None = None) -> dict[str, Role]:
    """Each typed column's role. `split` is where a second table's rows start."""
    is_first = table.hash_rows().is_first_distinct()
    roles = {}
    for cells in table:
        parts = [cells] if split is None else [cells[:split], cells[split:]]
        is_serial = all(_is_serial(part) for part in parts)
        roles[cells.name] = Role.SERIAL if is_serial else _role(cells.filter(is_first))
    headers = {name: spaced_name(name) for name in table.columns}
    places = [name for name, header in headers.items() if _HOME.search(header)]
    if lists_people(table.columns):
        roles |= dict.fromkeys(places, Role.HOME)
    else:
        titles = [name for name, header in headers.items() if _TITLE.search(header)]
        if titles := [name for name in titles if roles[name] in (Role.IDENTIFYING, Role.PROSE)]:
            roles[max(titles, key=lambda name: table[name].n_unique())] = Role.TITLE
        versions = [name for name, header in headers.items() if _VERSION.search(header)]
        versions = [name for name in versions if roles[name] in (Role.PLAIN, Role.CHANGING)]
        roles |= dict.fromkeys(versions, Role.VERSION)
        roles |= {name: Role.ADDRESS for name in places if roles[name] == Role.IDENTIFYING}
    if not set(roles.values()) & {*FREE_TEXT, Role.LINK}:  # such as a list of flats
        roles |= {name: Role.MEASURE for name, role in roles.items() if role == Role.CHANGING}
    plain = [name for name, role in roles.items() if role == Role.PLAIN]
    sample = table.filter(is_first).gather_every(1 + table.height // SAMPLE)
    return roles | dict.fromkeys(_implied([sample[name] for name in plain]), Role.IMPLIED)


def lists_people(columns: Sequence[str]) -> bool:
    """Whether a table has a column for a person's name or birth."""
    headers = [spaced_name(name) for name in columns]
    return any(_PERSON.search(header) or _BIRTH.search(header) for header in headers)


def lists_places(columns: Sequence[str]) -> bool:
    """Whether a table has part of an address, and it is not a person's."""
    has_address = any(_HOME.search(spaced_name(name)) for name in columns)
    return has_address and not lists_people(columns)


def is_given_name(name: str) -> bool:
    """Whether a column holds a person's given name, alone or in their full name."""
    header = spaced_name(name)
    return bool(_PERSON.search(header) or header == "name") and not _SURNAME.search(header)


def is_shared_by_family(name: str) -> bool:
    """Whether a column is a surname, a phone or part of an address."""
    header = spaced_name(name)
    return any(pattern.search(header) for pattern in (_SURNAME, _PHONE, _HOME))


def _implied(columns: list[pl.Series]) -> list[str]:
    """The columns that depend on another, whose values repeat enough to show it."""
    codes = [cells.rank("dense").fill_null(0).to_numpy().astype(np.int64) for cells in columns]
    implied: list[int] = []
    for place, dependent in enumerate(codes):
        for other, determinant in enumerate(codes):
            both = (dependent > 0) & (determinant > 0)
            n_values = len(np.unique(determinant[both]))
            repeats_enough = both.sum() > max(FEWEST_REPEATS * n_values, FEWEST_ROWS)
            if other == place or other in implied or not repeats_enough:
                continue
            n_pairs = len(np.unique(determinant[both] << 32 | dependent[both]))
            if n_pairs * NEARLY_ALL <= n_values and 2 * both.sum() > np.count_nonzero(dependent):
                implied.append(place)
                break
    return [columns[place].name for place in implied]


def _is_serial(cells: pl.Series) -> bool:
    """Whether it is 1, 2, 3 or C001, C002, C003 in any order, or a random identifier."""
    values = cells.drop_nulls()
    if cells.dtype.is_temporal() or len(values) < NEARLY_ALL * len(cells):
        return False
    if len(values) < 2 or values.n_unique() < NEARLY_ALL * len(values):
        return False
    text = as_text(values)
    if text.str.contains(_RANDOM_ID).all():
        return True
    if not text.str.contains(r"^\D{0,8}\d{1,18}$").all():
        return False
    numbers = text.str.extract(r"(\d+)").cast(pl.Int64, strict=False)
    steps = numbers.unique().sort().diff().drop_nulls()
    prefixes = text.str.replace(r"\d+", "").unique()
    is_labelled = is_key_name(cells.name) or prefixes[0] != ""
    most_step = MOST_SERIAL_STEP if is_labelled else 1  # or a few ages would pass
    return len(prefixes) == 1 and 2 * (steps <= most_step).sum() > len(steps)


def _role(cells: pl.Series) -> Role:
    values, header = cells.drop_nulls(), spaced_name(cells.name)
    if values.is_empty():
        return Role.PLAIN
    if _MODEL.search(header):
        return Role.MODEL
    is_varied = values.n_unique() >= IDENTIFYING * len(cells)
    if values.dtype in (pl.Date, pl.Datetime):
        days = values.cast(pl.Date).to_physical().to_numpy()
        is_recent = days.max() - days.min() < LIFETIME_DAYS
        return Role.CHANGING if is_recent and not _BIRTH.search(header) else Role.PLAIN
    if values.dtype.is_numeric():
        if _AMOUNT.search(header) or (values % 1 != 0).sum() > FRACTIONAL * len(values):
            return Role.CHANGING
        is_account = is_varied and 2 * (values >= LONG_NUMBER).sum() > len(values)
        return Role.IDENTIFYING if is_account else Role.PLAIN
    if values.dtype != pl.String:
        return Role.PLAIN
    if is_varied and 2 * values.str.contains(LINK_OPENING).sum() > len(values):
        return Role.LINK
    if values.str.count_matches(" ", literal=True).sum() > PROSE_WORDS * len(values):
        return Role.PROSE
    return Role.IDENTIFYING if is_varied or _PERSON.search(header) else Role.PLAIN
