"""The bytes of a file or of standard input, unpacked if they are gzipped."""

import gzip
import io
import os
import sys
import zlib
from pathlib import Path

from burnish.errors import BurnishError, require_known
from burnish.frames import FilePath
from burnish.messages import Message

BLOCK = 1 << 20  # bytes converted at a time

# Tables pack by 3 to 30 times. A file may unpack to the larger of these two.
UNPACKED_FLOOR, UNPACKED_RATIO = 64 << 20, 100


def read_bytes(path: FilePath) -> tuple[bytes, str]:
    """The content, and the name by which messages call it."""
    if os.fspath(path) == "-":
        data, source = sys.stdin.buffer.read(), str(Message("standard input"))
    else:
        data, source = _read_file(Path(path).expanduser()), display_name(path)
    return unpacked(data, source), source


def display_name(path: FilePath) -> str:
    """A path as text that can be written anywhere, even if its bytes are not UTF-8."""
    return os.fsencode(path).decode(errors="replace")


def unpacked(data: bytes, source: str) -> bytes:
    """A file's content, out of its gzip wrapping if it has one."""
    return _gunzip(data, source) if data.startswith(b"\x1f\x8b") else data


def unpacked_limit(packed: int) -> int:
    """The most bytes that a file of this size may unpack to."""
    return max(UNPACKED_FLOOR, UNPACKED_RATIO * packed)


def too_packed(source: str, packed: int) -> BurnishError:
    """The refusal of a file that unpacks beyond the limit."""
    return BurnishError(
        "{source} unpacks to more than {size:,} MB, over {ratio} times its size. If it is a real "
        "table, pass it as a plain CSV file.",
        source=source,
        size=unpacked_limit(packed) >> 20,
        ratio=UNPACKED_RATIO,
    )


def _read_file(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        beside = [entry.name for entry in path.parent.glob("*") if entry.is_file()]
        folder = "" if path.name == str(path) else str(path.parent)
        require_known(path.name, beside, Message("file"), folder)
        raise BurnishError('There is no file "{path}".', path=path) from None
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise BurnishError("Cannot read {path}: {cause}.", path=path, cause=cause) from error


def _gunzip(data: bytes, source: str) -> bytes:
    unpacked = io.BytesIO()
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
            while block := stream.read(BLOCK):
                unpacked.write(block)
                if unpacked.tell() > unpacked_limit(len(data)):
                    raise too_packed(source, len(data))
    except (OSError, EOFError, zlib.error) as error:
        raise BurnishError(
            "{source} is damaged or incomplete: {cause}. Get it again.", source=source, cause=error
        ) from error
    return unpacked.getvalue()
