"""Bytes to text. chardet names the encoding, unless the user has."""

import codecs
import io
import re
from itertools import pairwise
from typing import NamedTuple

import polars as pl

from burnish.errors import BurnishError
from burnish.files.formats.content import BLOCK
from burnish.messages import Message, Option

# Nearly any bytes are text in these, so a wrong guess among them gives no error.
SINGLE_BYTE = (
    *(f"cp{page}" for page in (874, *range(1250, 1259))),
    *("cp850", "cp866", "koi8-r", "mac-roman"),
)
# Those that tables are saved in. Each rarer one would take more files wrongly than rightly.
ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("gb18030", "big5", "cp932", "euc-jp", "cp949"),
    *SINGLE_BYTE,
)
SAMPLE = 1 << 18  # bytes looked at
# chardet calls all Big5 by the name of Hong Kong's variant, but spreadsheets save Windows'.
_CODECS = {"big5hkscs": "cp950"}
_PADDING = re.compile(rb"\0{8,}")  # longer than any run in UTF-32


class DecodedText(NamedTuple):
    """Text as UTF-8 with no byte-order mark, and what is to be said of its encoding."""

    data: bytes
    encoding: str = "utf-8"  # that it was saved in
    notes: tuple[Message, ...] = ()
    warnings: tuple[Message, ...] = ()


def to_utf8(data: bytes, encoding: str | None, source: str) -> DecodedText:
    """Decode a text file. A line that is not in the encoding is refused, never garbled."""
    # A logger that loses power leaves zero bytes in its file.
    if b"\0" in data and b"\0" not in (unpadded := _PADDING.sub(b"", data).rstrip(b"\0")):
        data = unpadded
    if encoding is None and data.isascii() and b"\0" not in data:
        return DecodedText(data)  # it is UTF-8 already
    name = encoding or _detect(data, source)
    decoded = io.BytesIO()
    try:
        "".encode(name := codecs.lookup(name).name)  # "hex" is a codec, but not of text
        if name.startswith("utf-8") and _is_utf8(data):
            return DecodedText(data.removeprefix(codecs.BOM_UTF8).rstrip(b"\0"))
        blocks = (data[start : start + BLOCK] for start in range(0, len(data), BLOCK))
        decoded.writelines(text.encode() for text in codecs.iterdecode(blocks, name))
    except LookupError:
        raise BurnishError(
            'There is no text encoding "{name}". Try utf-8, gbk, big5 or cp1252.', name=name
        ) from None
    except UnicodeError as error:
        sound = getattr(error, "object", b"")[: getattr(error, "start", 0)]
        raise BurnishError(
            "{source}, line {line:,}: this is not {name} text. Pass the right {option}, or save "
            "the file as UTF-8.",
            source=source,
            line=decoded.getvalue().count(b"\n") + sound.count(b"\n") + 1,
            name=name,
            option=Option("encoding"),
        ) from None
    utf8 = decoded.getvalue().removeprefix(codecs.BOM_UTF8).rstrip(b"\0")
    if encoding or name not in SINGLE_BYTE:
        return DecodedText(utf8, name, (Message("Read the text as {name}.", name=name),))
    guess = Message(
        "Read the text as {name}, which is a guess. If its letters look wrong, pass {option}.",
        name=name,
        option=Option("encoding"),
    )
    return DecodedText(utf8, name, (guess,), (guess,))


def _is_utf8(data: bytes) -> bool:
    """polars checks ten times as fast as Python decodes. Each block ends with a whole line."""
    starts = [0, *(data.find(b"\n", at) + 1 for at in range(BLOCK, len(data), BLOCK)), len(data)]
    try:
        for start, stop in pairwise(sorted(set(starts))):
            pl.Series([data[start:stop]]).cast(pl.String)
    except pl.exceptions.PolarsError:
        return False
    return True


def _detect(data: bytes, source: str) -> str:
    import chardet

    lines = _telling_lines(data)
    sample = b"\n".join(lines)
    encoding = chardet.detect(
        sample,
        max_bytes=len(sample),
        prefer_superset=True,
        compat_names=False,
        include_encodings=ENCODINGS,
        no_match_encoding=None,
    )["encoding"]
    if encoding is None:
        raise BurnishError(
            "{source} is not a valid table: it is neither a workbook, Parquet nor text in a known "
            "encoding. If it is text, pass {option}.",
            source=source,
            option=Option("encoding"),
        )
    if not encoding.startswith("utf"):
        _check_one_encoding(data, lines, source)
    return _CODECS.get(encoding, encoding)


def _telling_lines(data: bytes) -> list[bytes]:
    """The first lines beyond ASCII. Among a table's digits, the detector overlooks a few words."""
    first = re.search(rb"[\x80-\xff]", data)
    if first is None or b"\0" in data[:SAMPLE]:
        return [data[:SAMPLE]]
    start = data.rfind(b"\n", 0, first.start()) + 1
    end = data.find(b"\n", first.start() + SAMPLE)
    lines = data[start : end if end > 0 else None].splitlines()
    return [line for line in lines if not line.isascii()]


def _check_one_encoding(data: bytes, lines: list[bytes], source: str) -> None:
    """Refuse UTF-8 with a few lines of something else, which no one encoding reads rightly."""
    strays = [line for line in lines if line.decode(errors="ignore").encode() != line]
    if 0 < 2 * len(strays) < len(lines):
        raise BurnishError(
            "{source}, line {line:,}: this line is in another encoding than the rest, which is "
            "UTF-8. Type it again, or save the whole file as UTF-8.",
            source=source,
            line=data.count(b"\n", 0, data.find(strays[0])) + 1,
        )
