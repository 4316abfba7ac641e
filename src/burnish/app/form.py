"""Controls whose values are saved in the project as they change."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

from nicegui import ui
from nicegui.events import ValueChangeEventArguments

from burnish.app.store.project import Project
from burnish.app.widgets import select
from burnish.messages import Words

Field = TypeVar("Field", bound=ui.element)

TYPING_MILLISECONDS = 350  # a pause this long is taken for the end of a value
MOST_UNSEARCHED = 12  # a longer list can be narrowed by typing


class Form:
    """A screen's choices, kept under `tool`. Without a project they last as long as the page.

    Each method draws a control for one of `values`. `on_change` is called after each change, and
    may be a coroutine function.
    """

    def __init__(
        self,
        project: Project | None,
        tool: str,
        defaults: Mapping[str, Any],
        on_change: Callable[[], Any] | None = None,
    ) -> None:
        self._project, self._tool, self._on_change = project, tool, on_change
        self._defaults = defaults
        self.values = {**defaults, **(project.kept(tool) if project else {})}

    def __getitem__(self, key: str) -> Any:
        return self.values[key]

    def set(self, /, **values: object) -> None:
        """Change some values without a control, and save them."""
        self.values |= values
        if self._project:
            self._project.keep(self._tool, **values)

    def options(self, *keys: str) -> dict[str, Any]:
        """Those of these values that are neither blank nor at their default, for a job."""
        return {
            key: self[key] for key in keys if self[key] not in (None, "", [], self._defaults[key])
        }

    def select(
        self,
        key: str,
        label: Words,
        options: dict[Any, Words] | Sequence[str],
        clearable: bool = False,
    ) -> ui.select:
        """One of a list. A saved value that is no longer on offer falls back on the default."""
        if self[key] not in options:
            self.values[key] = self._defaults[key] if self._defaults[key] in options else None
        is_long = len(options) > MOST_UNSEARCHED
        changed = partial(self._changed, key)
        return select(label, options, self[key], changed, clearable=clearable, with_input=is_long)

    def several(self, key: str, label: Words, options: Sequence[str]) -> ui.select:
        """Any number of a list."""
        self.values[key] = [each for each in self[key] if each in options]
        is_long = len(options) > MOST_UNSEARCHED
        changed = partial(self._changed, key)
        made = select(label, options, self[key], changed, multiple=True, with_input=is_long)
        return made.props("use-chips")

    def toggle(self, key: str, options: Mapping[Any, Words]) -> ui.toggle:
        """One of a few, side by side."""
        if self[key] not in options:
            self.values[key] = self._defaults[key]
        return segments(options, self[key], partial(self._changed, key))

    def checkbox(self, key: str, label: Words) -> ui.checkbox:
        """Yes or no."""
        made = ui.checkbox(str(label), value=self[key], on_change=partial(self._changed, key))
        return made.props("dense")

    def number(self, key: str, label: Words, whole: bool = False) -> ui.number:
        """A number, or None while the box is empty."""

        def changed(event: ValueChangeEventArguments[float | None]) -> Any:
            value = event.value
            return self.change(key, round(value) if whole and value is not None else value)

        return typed(ui.number(str(label), value=self[key], on_change=changed))

    def text(self, key: str, label: Words) -> ui.input:
        """A line of text."""
        return typed(ui.input(str(label), value=self[key], on_change=partial(self._changed, key)))

    def change(self, key: str, value: object) -> Any:
        """Take a value as if from its control. The result is that of `on_change`."""
        self.set(**{key: value})
        return self._on_change() if self._on_change else None

    def _changed(self, key: str, event: ValueChangeEventArguments[Any]) -> Any:
        return self.change(key, event.value)


def segments(
    options: Mapping[Any, Words], value: object, on_change: Callable[..., Any]
) -> ui.toggle:
    """A few choices side by side, of which one is pressed."""
    labels = {key: str(words) for key, words in options.items()}
    made = ui.toggle(labels, value=value, on_change=on_change).classes("choices")
    return made.props("no-caps no-wrap unelevated toggle-color=white toggle-text-color=dark")


def typed(field: Field) -> Field:
    """A box to type in, in the app's look. It reports its value at each pause."""
    return field.props(f"outlined dense stack-label debounce={TYPING_MILLISECONDS}")
