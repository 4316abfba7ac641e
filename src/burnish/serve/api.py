"""The HTTP routes: rows in as JSON, predictions out."""

import logging

import msgspec
from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.responses import HTMLResponse
from starlette.requests import ClientDisconnect

from burnish.errors import BurnishError
from burnish.messages import Message
from burnish.model.explain.wording import lacking_background
from burnish.model.model import Model
from burnish.report.render import as_html
from burnish.serve.batching import Batcher, Call, Extras
from burnish.serve.description import manual_page, predict_operation
from burnish.serve.guard import Guard

MOST_BYTES = 16 << 20
MOST_CELLS = 5_000_000  # rows times distinct keys, which a small body of odd keys could make vast

Cell = str | int | float | bool | None
_ROWS = msgspec.json.Decoder(list[dict[str, Cell]])
log = logging.getLogger("burnish")


def create_api(model: Model, token: str | None = None) -> FastAPI:
    """The ASGI application that serves `model`. With a token, callers must send it."""
    # FastAPI's own pages load their scripts from the internet.
    api = FastAPI(title=f"burnish: {model.target}", docs_url=None, redoc_url=None)
    api.add_middleware(Guard, token=token)
    batcher = Batcher(model)

    @api.post("/predict", openapi_extra=predict_operation(model))
    async def predict(http: Request) -> Response:
        extras = _extras(http)
        if extras.reasons and model.background is None:  # callers' rows must not be each other's
            raise _refused(422, lacking_background())
        request = _parse(await _body(http), extras)
        try:
            answers = await batcher.answer(request) if request.rows else []
        except BurnishError as error:
            raise _refused(422, error.message) from None
        except Exception as error:  # its text or its traceback might quote a row
            log.error("A prediction failed with %s.", type(error).__name__)
            raise _refused(500, Message("The model could not predict these rows.")) from None
        return Response(msgspec.json.encode(answers), media_type="application/json")

    @api.get("/health", summary=str(Message("Whether the server is up")))
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @api.get("/", include_in_schema=False)
    @api.get("/docs", include_in_schema=False)
    def manual() -> HTMLResponse:
        return HTMLResponse(as_html(lambda: manual_page(api.openapi())))

    return api


def _extras(http: Request) -> Extras:
    """The options in the address. A misspelt one is refused, not ignored."""
    try:
        return msgspec.convert(dict(http.query_params), Extras, strict=False)
    except msgspec.ValidationError as error:
        fault = Message("An option in the address is wrong: {cause}. See /docs.", cause=error)
        raise _refused(422, fault) from None


async def _body(http: Request) -> bytearray:
    """The body, refused as soon as it is known to be too large."""
    too_large = Message(
        "The body is over {most} MB. Send fewer rows at a time.", most=MOST_BYTES >> 20
    )
    if int(http.headers.get("content-length", 0)) > MOST_BYTES:
        raise _refused(413, too_large)
    body = bytearray()
    try:
        async for chunk in http.stream():
            body += chunk
            if len(body) > MOST_BYTES:
                raise _refused(413, too_large)
    except ClientDisconnect:
        raise _refused(400, Message("The body was cut short.")) from None
    return body


def _parse(body: bytearray, extras: Extras) -> Call:
    try:
        rows = _ROWS.decode(body)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        fault = Message(
            "The body must be a JSON list of rows, each an object of plain values: {cause}.",
            cause=error,
        )
        raise _refused(422, fault) from None
    columns = tuple(dict.fromkeys(key for row in rows for key in row))
    if len(rows) * len(columns) > MOST_CELLS:
        raise _refused(
            413,
            Message("The rows have over {most:,} cells. Send fewer at a time.", most=MOST_CELLS),
        )
    return Call(rows, columns, extras)


def _refused(status: int, message: Message) -> HTTPException:
    return HTTPException(status, str(message))
