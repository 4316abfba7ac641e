"""A model's rows and answers as OpenAPI schemas, and those as a page that needs no network."""

import json
from collections.abc import Mapping
from typing import Any

import polars as pl

from burnish.cells.text import as_text
from burnish.messages import Message
from burnish.model.model import Model
from burnish.report.page import Page, Section, Table, Text
from burnish.schema.column_type import KIND_NAMES

Schema = dict[str, Any]
# Any cell may also be text, as it was typed, or null.
_JSON_TYPES = {"number": ["number"], "boolean": ["boolean"]}
_EXTRAS = {
    "interval": ("string", Message("A coverage such as 0.9. It adds low and high.")),
    "reasons": ("integer", Message("How many reasons to give for each prediction.")),
    "of": ("string", Message("The class that reasons and gains are about.")),
    "gain": ("number", Message("What acting brings. It adds expected_gain and act.")),
    "cost": ("number", Message("What acting on a row costs.")),
}


def predict_operation(model: Model) -> Schema:
    """The request and the response of POST /predict."""
    columns = {}
    for name in model.columns:
        held = model.recipe.types[name]
        kind = KIND_NAMES[held.kind]
        columns[name] = {
            "type": [*_JSON_TYPES.get(held.kind, []), "string", "null"],
            "description": f"{kind} ({held.unit})" if held.unit else str(kind),
        }
    row = {"type": "object", "properties": columns, "required": model.columns}
    answer = {"type": "object", "properties": _answer_columns(model), "required": ["prediction"]}
    answered, too_large = Message("An answer for each row"), Message("The body is too large")
    return {
        "summary": str(Message("Predict rows")),
        "parameters": [
            {"name": name, "in": "query", "schema": {"type": kind}, "description": str(meaning)}
            for name, (kind, meaning) in _EXTRAS.items()
        ],
        "requestBody": {"required": True, "content": _json_list(row)},
        "responses": {
            "200": {"description": str(answered), "content": _json_list(answer)},
            "413": {"description": str(too_large)},
            "422": {"description": str(Message("The rows or the options cannot be used"))},
        },
    }


def _answer_columns(model: Model) -> dict[str, Schema]:
    def column(kind: str | list[str], description: Message) -> Schema:
        return {"type": kind, "description": str(description)}

    predicted = Message('The predicted "{target}".', target=model.target)
    if classes := model.target_spec.classes:
        columns = {"prediction": {"enum": list(classes), "description": str(predicted)}}
        for name in as_text(pl.Series(classes)):
            chance = Message('The probability of "{name}".', name=name)
            columns[f"probability_{name}"] = column("number", chance)
    else:
        columns = {
            "prediction": column("number", predicted),
            "low": column("number", Message("The interval's low end, if one was asked for.")),
            "high": column("number", Message("Its high end.")),
        }
    asked = {
        "expected_gain": column(
            "number", Message("What acting should bring, if a gain was given.")
        ),
        "act": column("boolean", Message("Whether that is above zero.")),
        "reason_1": column(
            ["string", "null"],
            Message("The largest reason in words, if reasons were asked for; then reason_2."),
        ),
        "reason_note": column(["string", "null"], Message("Present where the reasons are rough.")),
    }
    risk = Message("Present where a row is unlike those of training, and says how.")
    return columns | asked | {"drift": column(["string", "null"], risk)}


def _json_list(item: Schema) -> Schema:
    return {"application/json": {"schema": {"type": "array", "items": item}}}


def manual_page(spec: Mapping[str, Any]) -> Page:
    """The OpenAPI document of a served model, for a person."""
    operation = spec["paths"]["/predict"]["post"]
    row, answer = (
        part["content"]["application/json"]["schema"]["items"]["properties"]
        for part in (operation["requestBody"], operation["responses"]["200"])
    )
    header = (Message("Name"), Message("Meaning"))
    options = [(each["name"], each["description"]) for each in operation["parameters"]]
    example = json.dumps([dict.fromkeys(row)], ensure_ascii=False)
    how = Message(
        "Send POST /predict a JSON list of rows, with cells as raw as those of training, or null. "
        "/openapi.json describes this for programs, and /health says whether the server is up."
    )
    sections = [
        Section(Message("Use"), [Text(how), Text(example)]),
        Section(Message("A row"), [Table(header, _described(row))]),
        Section(Message("An answer"), [Table(header, _described(answer))]),
        Section(Message("Options in the address"), [Table(header, options)]),
    ]
    return Page(Message("Scoring server"), spec["info"]["title"], sections)


def _described(columns: Mapping[str, Schema]) -> list[tuple[str, str]]:
    return [(name, schema["description"]) for name, schema in columns.items()]
