"""Text that a program mangled: a wrong encoding, HTML entities, or quotes doubled for SQL."""

import html
import re
from collections.abc import Iterator
from contextlib import suppress
from html.entities import html5

from burnish.cells.folding import IDEOGRAPH
from burnish.cleaning.changes import Fix, Rule
from burnish.cleaning.tally import Tally
from burnish.messages import Message

# UTF-8 read as a Western or Cyrillic code page has a lead byte, and then a symbol.
_MISREAD = "[Â-ôРС√‚][\u0080-¿Œ-ƒˆ˜Ђ-Џђ-џ–-™∂-≥Äº]"
_ENTITY = "&(?:[A-Za-z]{2,8}|#[0-9]{2,6}|#x[0-9A-Fa-f]{2,5});"
_DOUBLED_QUOTE = r"([^\W\d_])''([^\W\d_])"
_MARKUP = "</?[a-z]|://"  # in HTML and addresses an entity is meant
MOST_CHINESE = 5000  # values, for a column to be searched for garbled copies of them


def garbled(column: Tally) -> list[Fix]:
    """Restore the text that was meant."""
    values = column.distinct
    suspects = values.filter(values.str.contains(f"{_MISREAD}|{_ENTITY}|''"))
    restored = {text: _restored(text) for text in suspects} | dict(_garbled_chinese(column))
    reason = Message("garbled by a program")
    return [
        Fix(text, meant, Rule.GARBLED, reason, True)
        for text, meant in restored.items()
        if meant and meant != text
    ]


def _restored(text: str) -> str:
    if re.search(_MISREAD, text):
        import ftfy

        text = ftfy.fix_encoding(text, decode_inconsistent_utf8=False)
    if not re.search(_MARKUP, text):
        text = re.sub(_ENTITY, _unescaped, re.sub("&(?:amp;)+", "&", text))
    return re.sub(_DOUBLED_QUOTE, r"\1'\2", text).strip()


def _unescaped(entity: re.Match[str]) -> str:
    known = entity[0].startswith("&#") or entity[0][1:] in html5
    return html.unescape(entity[0]).replace("\xa0", " ") if known else entity[0]


def _garbled_chinese(column: Tally) -> Iterator[tuple[str, str]]:
    """Mix-ups with GBK give plausible characters, so the column must hold the original too."""
    values = column.distinct
    if len(values) > MOST_CHINESE:
        return
    chinese = values.filter(values.str.contains(IDEOGRAPH))
    held = set(column.texts) if len(chinese) else set()
    for text in chinese:
        for written, read in (("utf-8", "gbk"), ("gbk", "latin-1")):
            with suppress(UnicodeError):
                if (misread := text.encode(written).decode(read)) in held:
                    yield misread, text
