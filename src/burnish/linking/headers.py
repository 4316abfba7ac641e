"""What a column's name says: which other name means the same, and whether it labels a key."""

import re
import unicodedata

# Words that only say "this is a key". Chinese has no spaces, so its ones are endings.
KEY_WORDS = frozenset({"id", "ids", "no", "nr", "num", "number", "code", "key", "ref", "index"})
_KEY_ENDING = re.compile("(?:编号|编码|代码|号码|序号|編號|代碼|号|號)$")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\dA-Za-z_]+")
_PLURAL = re.compile(r"(?<=..[^s])s$")


def words_of(name: str) -> list[str]:
    """A name's words in lower case, from `customer_id`, `CustomerID` or `客户ID` alike."""
    return [word.lower() for word in _WORD.findall(unicodedata.normalize("NFKC", name))]


def spaced_name(name: str) -> str:
    """A name's words with a space between them, so that a pattern can find whole words."""
    return " ".join(words_of(name))


def plain_name(name: str) -> str:
    """A name without its case, spacing or punctuation."""
    return "".join(words_of(name)) or name


def subject_of(name: str) -> str:
    """What a column is about: "customer" for `Customers` or `customer_id`, and "" for `ID`."""
    words = [_PLURAL.sub("", word) for word in words_of(name) if word not in KEY_WORDS]
    return _KEY_ENDING.sub("", "".join(words)).replace("ie", "y")  # countries, country


def is_key_name(name: str) -> bool:
    """Whether a name ends as those of identifiers do: `order_id`, `Invoice No`, `订单号`."""
    last = (words_of(name) or [""])[-1]
    return last in KEY_WORDS or _KEY_ENDING.search(last) is not None
