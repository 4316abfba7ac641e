"""The route from which a grid fetches its rows."""

from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

from fastapi import APIRouter, HTTPException
from fastapi.responses import JSONResponse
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


@router.post("/rows/{key}")
def block(key: str, request: BlockRequest) -> JSONResponse:
    """A block of rows. FastAPI runs this on a thread, so a long sort freezes nothing."""
    view = views.get(key)
    if view is None:
        raise HTTPException(404)
    return JSONResponse(view.block(request))
