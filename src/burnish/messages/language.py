"""The reader's language, and the catalogue that translates into it."""

import gettext
import locale
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

LANGUAGES = ("en", "zh")
CATALOGUES = Path(__file__).parent / "locales"

# burnish's own setting, then the system's in the order that POSIX gives them.
VARIABLES = ("BURNISH_LANG", "LC_ALL", "LC_MESSAGES", "LANG")

_LANGUAGE: ContextVar[str | None] = ContextVar("language", default=None)


def current_language() -> str:
    """The language that messages are being rendered in: "en" or "zh"."""
    return _LANGUAGE.get() or _default_language()


def _default_language() -> str:
    for variable in VARIABLES:
        if setting := os.environ.get(variable):
            return _language_of(setting)
    return _language_of(locale.setlocale(locale.LC_CTYPE))


def _language_of(locale_name: str) -> str:
    """The language of a name such as zh_CN.UTF-8, or Windows' Chinese (Simplified)_China.936."""
    return "zh" if locale_name.lower().startswith(("zh", "chinese")) else "en"


@contextmanager
def speaking_in(language: str | None) -> Iterator[None]:
    """Render the messages of this context, and of the threads that it starts, in a language.

    Parameters
    ----------
    language : {"en", "zh"} or None
        None is the variable `BURNISH_LANG`, or else the system's language.

    Examples
    --------
    >>> import burnish
    >>> with burnish.speaking_in("zh"):
    ...     cleaned = burnish.clean("examples/flats.xlsx")
    """
    if language not in (None, *LANGUAGES):
        raise ValueError(f"The language must be one of {LANGUAGES}, not {language!r}.")
    token = _LANGUAGE.set(language)
    try:
        yield
    finally:
        _LANGUAGE.reset(token)


def catalogue() -> gettext.NullTranslations:
    """The translations into the current language. English is the source, so it has none."""
    return _catalogue(current_language())


@cache
def _catalogue(language: str) -> gettext.NullTranslations:
    return gettext.translation("burnish", CATALOGUES, [language], fallback=True)
