"""Quotes in a text file. Harmless slips are mended, and one that never closes is refused."""

import re
from functools import cache

from burnish.errors import BurnishError
from burnish.files.lines import QUOTED

WRAPPED_SHARE = 0.8  # of the lines; apostrophes in prose seldom wrap a whole field
_OPENS = re.compile(rb"(?m)(?:^|[,;\t|]) *'")
_SINGLE_QUOTED = re.compile(rb"(?m)(^|[,;\t|]) *'([^\n]{0,4096}?)' *(?=[,;\t|\r]|$)")


def with_double_quotes(data: bytes, sample: list[bytes]) -> bytes:
    """The text in standard quoting, if its first lines wrap their fields in single quotes."""
    opened = [line for line in sample if _OPENS.search(line)]
    if len(opened) < 2 or any(re.search(rb'(?:^|[,;\t|])"', line) for line in sample):
        return data
    closed = sum(not _OPENS.search(_SINGLE_QUOTED.sub(rb"\1x", line)) for line in opened)
    if closed < max(len(opened), WRAPPED_SHARE * len(sample)):
        return data

    def requoted(field: re.Match[bytes]) -> bytes:
        return field[1] + _quoted(field[2].replace(b"''", b"'").replace(b"\\'", b"'"))

    return _SINGLE_QUOTED.sub(requoted, data)


def mend_quotes(data: bytes, separator: str, source: str) -> bytes:
    """The text with every quote either around a whole field or doubled inside one."""
    if b'"' not in data:
        return data
    stop = re.escape(separator.encode()) + rb"\r\n"
    ends = rb"(?![^%s])" % stop
    padding = b" *" if separator == "\t" else rb"[ \t]*"
    sound = re.compile(rb'(?:[^"]*+(?<![^%s])%s%s)*+[^"]*+' % (stop, QUOTED, ends))
    spaced = re.compile(rb"%s(%s)%s%s" % (padding, QUOTED, padding, ends))
    backslashed = re.compile(rb'"((?:[^"\\\n]|\\.)*+)"%s' % ends)
    undoubled = re.compile(rb'"([^"\n]*+(?:"[^"\n]*+"[^"\n]*+)+?)"%s' % ends)
    # An inch mark in a bare field, or a field that only starts with a quoted word.
    literal = re.compile(rb'(?: *"[^"%s]*+"|(?! *"))[^%s]*+' % (stop, stop))
    bare = re.compile(rb"[^%s]*+" % stop)

    @cache
    def is_rectangle() -> bool:
        """Files with tabs are often written with no quoting. Then every line is a whole row."""
        return separator == "\t" and len({line.count(b"\t") for line in data.splitlines()}) == 1

    def unquoted(start: int) -> re.Match[bytes] | None:
        return bare.match(data, start) if is_rectangle() else None

    field_ends = (separator.encode(), b"\n", b"\r")
    parts, done = [], 0
    while (quote := _end(sound, data, done)) < len(data):
        start = max(done, *(data.rfind(end, done, quote) + 1 for end in field_ends))
        if found := spaced.match(data, start):
            field = found[1]
        elif found := backslashed.match(data, start) or undoubled.match(data, start):
            field = _quoted(found[1].replace(b'\\"', b'"'))
        elif found := literal.match(data, start) or unquoted(start):
            field = _quoted(found[0])
        else:
            raise _unclosed(data, start, source)
        parts += [data[done:start], field]
        done = found.end()
    return b"".join([*parts, data[done:]]) if parts else data


def _end(pattern: re.Pattern[bytes], data: bytes, start: int) -> int:
    found = pattern.match(data, start)
    return found.end() if found else start


def _quoted(text: bytes) -> bytes:
    return b'"' + text.replace(b'"', b'""') + b'"'


def _unclosed(data: bytes, start: int, source: str) -> BurnishError:
    line = data.count(b"\n", 0, start) + 1
    text = data[start : start + 40].decode(errors="ignore").splitlines()[0]
    return BurnishError(
        "{source}, line {line:,}: the quote that opens {text} is never closed, so the rows after "
        "it would be lost. Close the quote or remove it.",
        source=source,
        line=line,
        text=text,
    )
