"""The example that the first page offers, in the reader's language."""

from pathlib import Path

from burnish.messages import current_language

NAMES = {"en": "flats.xlsx", "zh": "二手房.xlsx"}


def example() -> Path:
    """Its file. A clone has it in `examples/`, from where the build copies it into a wheel."""
    app = Path(__file__).parent
    in_clone = app.parents[2] / "examples"
    folder = app / "workbooks" if (app / "workbooks").is_dir() else in_clone
    return folder / NAMES[current_language()]
