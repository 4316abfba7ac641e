"""Writing a file so that no input is overwritten and nothing is left half-written."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from burnish.errors import BurnishError


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a place to write beside `path`, which takes its name only if the writing ends well."""
    final = Path(path)
    draft = final.parent / f".{secrets.token_hex(6)}.part{final.suffix}"
    try:
        final.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        draft.replace(final)
    except OSError as error:
        raise BurnishError(f"Cannot write {final}: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def protect_inputs(outputs: Iterable[str | os.PathLike[str]], inputs: Iterable[object]) -> None:
    """Refuse an output that is one of the inputs. Inputs that are not paths are passed over."""
    files = [Path(given) for given in inputs if isinstance(given, str | os.PathLike)]
    for output in map(Path, outputs):
        if output.exists() and any(file.exists() and file.samefile(output) for file in files):
            raise BurnishError(
                f"{output} is an input, and burnish never overwrites one. Choose another --out."
            )


def check_folder(folder: Path) -> None:
    """Refuse, before long work, a folder that could not be made or written in."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise BurnishError(f"Cannot write in {folder}: {nearest} is a file. Choose another --out.")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise BurnishError(f"Cannot write in {folder}: it is read-only. Choose another --out.")
