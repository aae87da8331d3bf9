"""Serves the downloads: the call sheet, the whole list, what the table shows, and the ICP."""

from collections.abc import Iterator
from typing import Literal
from urllib.parse import quote

from fastapi import APIRouter, Response
from fastapi.responses import StreamingResponse

from leadfleet.app.results import exporting
from leadfleet.config.icp_file import as_toml
from leadfleet.web.rendering import ThePage
from leadfleet.web.views.table_views import TheSearch

router = APIRouter(prefix="/runs/{run_id}")
Kind = Literal["csv", "xlsx"]
_BLOCK_BYTES = 1 << 20
_MEDIA_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


@router.get("/call-sheet.{kind}")
def call_sheet(page: ThePage, kind: Kind) -> Response:
    """Download the fits, with whom to call and what to say."""
    made = exporting.prepare(page.app, page.name, call_sheet=True)
    return _stream(exporting.download_prepared(made, "call-sheet", kind), kind)


@router.get("/people.{kind}")
def people(page: ThePage, kind: Kind) -> Response:
    """Download a row for each person that was found."""
    made = exporting.prepare(page.app, page.name, people=True)
    return _stream(exporting.download_prepared(made, "people", kind), kind)


@router.get("/download.{kind}")
def whole_list(page: ThePage, kind: Kind) -> Response:
    """Download every row of the list, with its results."""
    return _stream(exporting.download(page.app, page.name, kind), kind)


@router.get("/download-found.{kind}")
def found(page: ThePage, kind: Kind, wanted: TheSearch, full: bool = False) -> Response:
    """Download the companies that match the table's filters. `full` gives all rows and columns."""
    download = exporting.download_found(page.app, page.name, kind, wanted, as_shown=not full)
    return _stream(download, kind)


@router.get("/download-icp")
def icp(page: ThePage) -> Response:
    """Download the run's ICP as a TOML file."""
    text = as_toml(page.overview.version.icp)
    return Response(text, media_type="application/toml", headers=_attachment_headers("icp.toml"))


def _stream(download: exporting.Download, kind: Kind) -> Response:
    name, size, stream = download

    def blocks() -> Iterator[bytes]:
        with stream:
            while block := stream.read(_BLOCK_BYTES):
                yield block

    headers = _attachment_headers(name) | {"Content-Length": str(size)}
    return StreamingResponse(blocks(), media_type=_MEDIA_TYPES[kind], headers=headers)


def _attachment_headers(name: str) -> dict[str, str]:
    return {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}
