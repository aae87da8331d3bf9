"""Files to take away: the whole list, what the table shows, and the ICP."""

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
_MEDIA_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


@router.get("/download.{kind}")
def whole_list(page: ThePage, kind: Kind) -> Response:
    return _sent(exporting.download(page.app, page.name, kind), kind)


@router.get("/download-found.{kind}")
def found(page: ThePage, kind: Kind, wanted: TheSearch, full: bool = False) -> Response:
    return _sent(
        exporting.download_found(page.app, page.name, kind, wanted, as_shown=not full), kind
    )


@router.get("/download-icp")
def icp(page: ThePage) -> Response:
    text = as_toml(page.overview.version.icp)
    return Response(text, media_type="application/toml", headers=_named("icp.toml"))


def _sent(download: exporting.Download, kind: Kind) -> Response:
    name, size, stream = download

    def blocks() -> Iterator[bytes]:
        with stream:
            yield from iter(lambda: stream.read(1 << 20), b"")

    headers = _named(name) | {"Content-Length": str(size)}
    return StreamingResponse(blocks(), media_type=_MEDIA_TYPES[kind], headers=headers)


def _named(name: str) -> dict[str, str]:
    return {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}
