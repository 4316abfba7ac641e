"""Bring the Chinese catalogue up to date with the source, and compile it. `make messages` runs it.

A new message gets an empty entry in burnish.po, and one that is no longer said loses its entry.
"""

import ast
import io
from collections.abc import Iterator
from pathlib import Path

import typer
from babel.messages import Catalog
from babel.messages.extract import extract
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

from burnish.cli.app import app
from burnish.cli.help import all_commands, declared_words
from burnish.messages.language import CATALOGUES

SOURCE = CATALOGUES.parents[1]
EDITED = CATALOGUES / "zh/LC_MESSAGES/burnish.po"
COMPILED = EDITED.with_suffix(".mo")

Template = str | tuple[str, str]  # or a singular and a plural


def sayers(sources: dict[Path, bytes]) -> set[str]:
    """The classes whose first argument is a template: `Message`, and every kind of error."""
    bases = {
        node.name: {ast.unparse(base) for base in node.bases}
        for source in sources.values()
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.ClassDef)
    }
    errors = {"BurnishError"}
    while heirs := {name for name, parents in bases.items() if parents & errors} - errors:
        errors |= heirs
    return errors | {"Message"}


def said() -> Iterator[tuple[Template, str]]:
    """Every template in the source and in `--help`, each with the file that says it."""
    sources = {path: path.read_bytes() for path in sorted(SOURCE.rglob("*.py"))}
    keywords = dict.fromkeys(sayers(sources), (1,)) | {"plural": (1, 2)}
    for path, source in sources.items():
        for _, template, _, _ in extract("python", io.BytesIO(source), keywords):
            yield template, path.relative_to(SOURCE).as_posix()
    for command in all_commands(typer.main.get_command(app)):
        yield from ((words, "cli") for words in declared_words(command))


def edited() -> Catalog:
    """The catalogue as its translators left it."""
    with EDITED.open("rb") as file:
        return read_po(file, locale="zh")


def updated(earlier: Catalog) -> Catalog:
    """An entry for all that burnish says today, with the translations that `earlier` has."""
    catalogue = Catalog(locale="zh", header_comment=earlier.header_comment, fuzzy=False)
    catalogue.mime_headers = earlier.mime_headers
    for template, place in said():
        catalogue.add(template, locations=[(place, None)])
    for entry in catalogue:
        if entry.id and (known := earlier.get(entry.id)):
            text = translation(known)
            entry.string = (text,) if entry.pluralizable else text
            entry.flags.clear()
    return catalogue


def translation(entry) -> str:
    """An entry's Chinese, which has one form for any count."""
    return (entry.string if isinstance(entry.string, str | None) else entry.string[0]) or ""


def compiled(catalogue: Catalog) -> bytes:
    """The catalogue in the form that gettext reads."""
    write_mo(binary := io.BytesIO(), catalogue)
    return binary.getvalue()


def save(catalogue: Catalog) -> None:
    """Write both forms of the catalogue."""
    with EDITED.open("wb") as file:
        write_po(file, catalogue, width=0, include_lineno=False)
    COMPILED.write_bytes(compiled(edited()))


if __name__ == "__main__":
    save(current := updated(edited()))
    lacking = sum(not translation(entry) for entry in current if entry.id)
    print(f"{len(current):,} messages in {EDITED}, of which {lacking:,} lack a translation.")
