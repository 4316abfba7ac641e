"""Small parts that every screen is made of. Their words are shown as text, never as markup."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from nicegui import ui

from burnish.messages import Message, Words

if TYPE_CHECKING:
    from burnish.report.page import Block

BLANK = Message("(blank)")


def box(classes: str = "") -> ui.element:
    """A container. `app.css` has the classes: page, card, stack, line, grow and so on."""
    return ui.element().classes(classes)


def text(words: object, classes: str = "") -> ui.label:
    """A line or a paragraph. The class "aside" makes it faint."""
    return ui.label(str(words)).classes(classes)


def heading(words: Words, level: int = 2) -> ui.label:
    """A screen's title (1), or that of a part of it (2 or 3)."""
    return text(words, f"heading-{level}").props(f'role="heading" aria-level="{level}"')


def button(
    label: Words,
    on_click: Callable[..., Any] | None = None,
    *,
    icon: str | None = None,
    primary: bool = False,
    quiet: bool = False,
) -> ui.button:
    """A button. A screen has one that is `primary`; a `quiet` one has no border."""
    made = ui.button(str(label), on_click=on_click, icon=icon, color="primary" if primary else None)
    made.props("no-caps no-wrap unelevated :ripple=false")
    return made if primary else made.classes("quiet" if quiet else "plain")


def icon_button(icon: str, label: Words, on_click: Callable[..., Any] | None = None) -> ui.button:
    """A button that shows only an icon. Its label is its tooltip, and what a screen reader says."""
    made = button("", on_click, icon=icon, quiet=True).classes("icon-only")
    made.props.update({"aria-label": str(label), "title": str(label)})
    return made


def select(
    label: Words,
    options: dict[Any, Words] | Sequence[str],
    value: object = None,
    on_change: Callable[..., Any] | None = None,
    **settings: Any,
) -> ui.select:
    """A list to choose from. `settings` are those of `ui.select`, such as `multiple`."""
    named = options if isinstance(options, dict) else {option: option for option in options}
    shown = {key: str(words) for key, words in named.items()}
    made = ui.select(shown, label=str(label), value=value, on_change=on_change, **settings)
    return made.props("outlined dense options-dense stack-label")


def text_input(label: Words, value: str = "") -> ui.input:
    """A box to type in."""
    return ui.input(str(label), value=value).props("outlined dense stack-label")


def problem(words: Words) -> ui.element:
    """An error, in place. It has a button that closes it."""
    with box("problem").props('role="alert"') as shown:
        ui.icon("error_outline")
        text(words, "grow")
        icon_button("close", Message("Close"), shown.delete)
    return shown


def empty(icon: str, title: Words, hint: Words = "") -> ui.element:
    """What a screen shows when it has nothing yet. Buttons may be added inside it."""
    with box("empty") as shown:
        ui.icon(icon)
        heading(title)
        text(hint, "aside")
    return shown


def failed(reason: Words) -> ui.element:
    """What stands in place of a result that could not be made."""
    return empty("error_outline", Message("That did not work"), reason).props('role="alert"')


def cancelled(try_again: Callable[[], Any]) -> ui.element:
    """What stands in place of a result that the user did not wait for."""
    with empty("pause_circle_outline", Message("Cancelled")) as shown:
        button(Message("Try again"), try_again, primary=True)
    return shown


@contextmanager
def dialog() -> Iterator[ui.dialog]:
    """A question over the screen. Its words and buttons go inside."""
    with ui.dialog(value=True) as shown, ui.card().classes("card dialog"):
        yield shown


def toast(words: Words) -> None:
    """A passing word, for what needs no answer."""
    ui.notify(str(words), position="bottom", color="dark")


def blocks(parts: "Sequence[Block]") -> ui.html:
    """A report's text, figures and tables, in the report's own style. Charts are left out."""
    from burnish.report.render import fragment

    return ui.html(fragment(parts), sanitize=False).classes("report")  # its template escapes
