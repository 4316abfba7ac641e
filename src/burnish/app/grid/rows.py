"""The routes from which a grid fetches its rows, and the values for its filters."""

from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

from fastapi import APIRouter, HTTPException
from fastapi.responses import FileResponse, JSONResponse
from pydantic import BaseModel, Field

if TYPE_CHECKING:
    from burnish.app.grid.view import View

MOST_ROWS = 500  # in one block

router = APIRouter()
views: "WeakValueDictionary[str, View]" = WeakValueDictionary()  # each lives as long as its grid


class BlockRequest(BaseModel):
    """Which rows a grid wants. `sort` and `filter` are AG Grid's models of them."""

    start: int = Field(ge=0)
    count: int = Field(ge=1, le=MOST_ROWS)
    sort: list[dict[str, Any]] = []
    filter: dict[str, dict[str, Any]] = {}


class ValuesRequest(BaseModel):
    """Which column's filter is open, what is typed in its search box, and all the filters."""

    column: str
    search: str = ""
    filter: dict[str, dict[str, Any]] = {}


@router.get("/ticks.js")
def filter_script() -> FileResponse:
    """The grid imports this by its address, since a page's import map is older than its grid."""
    return FileResponse(Path(__file__).with_name("ticks.js"), media_type="text/javascript")


@router.post("/rows/{key}")
def block(key: str, request: BlockRequest) -> JSONResponse:
    """A block of rows. FastAPI runs this on a thread, so a long sort freezes nothing."""
    return JSONResponse(_view(key).block(request))


@router.post("/rows/{key}/values")
def values(key: str, request: ValuesRequest) -> JSONResponse:
    """The values that a filter lists."""
    return JSONResponse(_view(key).values(request))


def _view(key: str) -> "View":
    view = views.get(key)
    if view is None:
        raise HTTPException(404)
    return view
