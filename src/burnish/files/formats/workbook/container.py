"""The compound file ([MS-CFB]) that holds an xls workbook.

Report servers write containers that Excel opens and our reader refuses. So the workbook's stream
is taken out by a lenient parser, and handed over in a regular container of its own.
"""

import io
import struct

from olefile import OleFileIO
from python_calamine import PasswordError

from burnish.messages import Message

SECTOR = 4096
_LINKS_A_SECTOR, _HEADER_LINKS = SECTOR // 4, 109
_FREE, _END, _TABLE = 0xFFFFFFFF, 0xFFFFFFFE, 0xFFFFFFFD  # what a link may be, if not a sector
_ROOT, _STREAM = 5, 2


def workbook_stream(data: bytes) -> bytes:
    """The workbook's records. Raises OSError if there are none, or they are cut short."""
    with OleFileIO(io.BytesIO(data)) as container:
        if container.exists("EncryptedPackage"):
            raise PasswordError
        name = "Workbook" if container.exists("Workbook") else "Book"
        size = container.get_size(name)
        stream: bytes = container.openstream(name).read() if size <= len(data) else b""
    if len(stream) < size:
        raise OSError(Message("its end is missing"))
    return stream


def as_container(stream: bytes) -> bytes:
    """A compound file of version 4: a header, the table of links, a directory, and the stream."""
    n_stream = max(-(-len(stream) // SECTOR), 1)
    n_table = -(-(n_stream + 1) // (_LINKS_A_SECTOR - 1))
    first = n_table + 1  # the stream's sector, after the directory's
    header = struct.pack(
        f"<8s16x5H6x9I{_HEADER_LINKS}I",
        b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",
        *(0x3E, 4, 0xFFFE, 12, 6),  # versions, byte order, and sizes of sectors as powers of 2
        *(1, n_table, n_table, 0, SECTOR, _END, 0, _END, 0),  # where each table is, and its size
        *range(n_table),
        *[_FREE] * (_HEADER_LINKS - n_table),
    )
    links = [*[_TABLE] * n_table, _END, *range(first + 1, first + n_stream), _END]
    table = struct.pack(f"<{len(links)}I", *links).ljust(n_table * SECTOR, b"\xff")
    entries = [
        _entry("Root Entry", _ROOT, child=1, start=_END, size=0),
        _entry("Workbook", _STREAM, child=_FREE, start=first, size=n_stream * SECTOR),
    ]
    unused = struct.pack("<68x3I48x", _FREE, _FREE, _FREE)
    directory = b"".join(entries) + unused * (SECTOR // len(unused) - len(entries))
    return header.ljust(SECTOR, b"\0") + table + directory + stream.ljust(n_stream * SECTOR, b"\0")


def _entry(name: str, kind: int, *, child: int, start: int, size: int) -> bytes:
    wide = name.encode("utf-16-le")
    black = 1  # the entries form a red-black tree
    fields = (wide, len(wide) + 2, kind, black, _FREE, _FREE, child, start, size)
    return struct.pack("<64sH2B3I36xIQ", *fields)
