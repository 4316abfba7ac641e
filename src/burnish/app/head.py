"""The head of every page: its styles and its script."""

import json
from functools import cache
from importlib.resources import files

from burnish.messages import Message, speaking_in


@cache
def head(language: str) -> str:
    """The app's styles, with the reports' own for their blocks, and the script of every page."""
    report = (files("burnish.report") / "assets/page.css").read_text("utf-8")
    app, results, script = (
        (files("burnish.app") / "assets" / name).read_text("utf-8")
        for name in ("app.css", "results.css", "page.js")
    )
    stopped = [
        Message("The app is not answering."),
        Message("Your work is saved. If it has stopped, start it again and open its new link."),
    ]
    with speaking_in(language):
        words = json.dumps([str(line) for line in stopped])
    styles = f"<style>.report {{ {report} }} {app}{results}</style>"
    return f"{styles}<script>const STOPPED = {words};\n{script}</script>"
