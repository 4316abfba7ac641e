"""A search as it runs: the best score so far, its curve, and the buttons that end it."""

import asyncio

from nicegui import ui

from burnish.app.frame import Frame
from burnish.app.modelling.search import Search
from burnish.app.results import figure
from burnish.app.widgets import box, button, heading, text
from burnish.control import Stage
from burnish.errors import BurnishError
from burnish.messages import Message
from burnish.model.verdict import BASELINES
from burnish.report.page import Chart, shown
from burnish.scoring.metrics import METRICS

REFRESH_SECONDS = 0.5
LEAST_SECONDS_DRAWN = 10
LEAST_SHARE_DRAWN = 0.03  # of the score, above it and below
STATUS = {
    Stage.PREPARING: Message("Getting ready. A computer's first search takes longer to start."),
    Stage.SEARCHING: Message("Trying models, and tuning the best of them"),
    Stage.FINISHING: Message("Finishing with the best model so far"),
}


async def watch(frame: Frame, search: Search) -> None:
    """Follow a search to its end, and then show its report, or the questions again."""
    metric = METRICS[search.aim.metric]
    with box("page narrow"):
        heading(Message("Predicting {target}", target=search.aim.spec.name), 1)
        with box("card"):
            with box("line spread"):
                best = _figure(Message("Best {metric} so far", metric=metric.label), "–")
                best.classes("best-score")
                _figure(BASELINES["usual"], shown(search.aim.baseline)).classes("aside")
                clock = _figure(Message("Time taken"), "").classes("aside")
            bar = ui.linear_progress(0, show_value=False).props("rounded")
            if "time" not in search.options:
                bar.props("indeterminate")
            status = text("", "aside status-line").props('role="status"')
            chart = ui.plotly(figure(_score_chart(search), staticPlot=True)).classes("score-chart")
            meaning = Message("{metric}: {meaning}.", metric=metric.label, meaning=metric.meaning)
            text(meaning, "aside")
        with box("line"):
            keep = Message("Stop, and keep the best so far")
            stop = button(keep, search.control.stop, icon="stop", primary=True)
            button(Message("Cancel the search"), search.cancel, quiet=True)
        text(Message("The search goes on if you leave this page."), "aside")

    while not search.done:
        minutes, seconds = divmod(int(search.seconds), 60)
        clock.set_text(f"{minutes}:{seconds:02}")
        bar.set_value(search.seconds / search.options.get("time", float("inf")))
        stop.set_enabled(not search.control.stopped)
        status.set_text(str(_status(search)))
        if search.scores:
            best.set_text(shown(search.scores[-1][1]))
        chart.update_figure(figure(_score_chart(search), staticPlot=True))
        await asyncio.sleep(REFRESH_SECONDS)
    try:
        await search.result()
    except BurnishError:
        frame.redraw()
    else:
        frame.go("report")


def _status(search: Search) -> Message:
    if search.control.stopped:
        return STATUS[Stage.FINISHING]
    stage = search.progress[-1].stage if search.progress else Stage.READING
    return STATUS.get(stage, Message("Reading and cleaning the table"))


def _figure(label: Message, value: str) -> ui.label:
    with box("stack tight"):
        text(label, "aside")
        return text(value, "figure")


def _score_chart(search: Search) -> Chart:
    """The best score against time."""
    seconds = [second for second, _ in search.scores]
    scores = [score for _, score in search.scores]
    line = {
        "x": [*seconds, search.seconds],
        "y": [*scores, *scores[-1:]],
        "mode": "lines+markers",
        "line": {"shape": "hv", "width": 2.5},
        "marker": {"size": [6] * len(scores) + [0], "opacity": 1, "line": {"width": 0}},
    }
    higher_wins = METRICS[search.aim.metric].higher_wins
    end = max(search.seconds * 1.03, LEAST_SECONDS_DRAWN)
    direction = Message("higher is better") if higher_wins else Message("lower is better")
    layout = {
        "xaxis": {"range": [0, end], "title": {"text": Message("seconds")}, "zeroline": False},
        "yaxis": {"title": {"text": direction}, "zeroline": False, **_score_ticks(scores)},
        "margin": {"t": 8, "r": 8, "b": 40, "l": 56},
    }
    return Chart([line], layout)


def _score_ticks(scores: list[float]) -> dict[str, object]:
    """Ticks that read as the figures above do, over a range in which a tiny gain looks tiny."""
    if not scores:
        return {"showticklabels": False}
    low, high = min(scores), max(scores)
    margin = max((high - low) / 4, abs(high) * LEAST_SHARE_DRAWN) or 1.0
    ticks = [float(f"{tick:.3g}") for tick in (low - margin, (low + high) / 2, high + margin)]
    room = margin / 4
    return {
        "range": [low - margin - room, high + margin + room],
        "tickvals": ticks,
        "ticktext": [shown(tick) for tick in ticks],
    }
