"""Whole sites and made-up cases from a data folder, as sandbox sites."""

import json
import mimetypes
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from leadfleet.sandbox.loopback_server import Reply, redirect
from leadfleet.sandbox.web import MadeUpSite

FOLDERS = ("whole-sites", "industry", "local")  # each has its own ICP and labels


@dataclass(kw_only=True)
class WebRoot(MadeUpSite):
    """A folder, served as a static host would, with another name in place of its own domain."""

    folder: Path
    domain: str
    name: str
    is_app: bool

    def reply(self, target: str) -> Reply:
        path = unquote(target.partition("?")[0]).lstrip("/")
        here = self.folder / path
        if ".." in Path(path).parts:
            return Reply(status=404)
        if path and not path.endswith("/") and (here / "index.html").is_file():
            return redirect(f"/{path}/")
        files = [here, here / "index.html", self.folder / f"{path.rstrip('/')}.html"]
        files += [self.folder / "index.html"] if self.is_app and not here.suffix else []
        if (file := next(filter(Path.is_file, files), None)) is None:
            return Reply("<h1>Not found</h1>", 404)
        body = file.read_bytes().replace(self.domain.encode(), self.name.encode())
        return Reply(body, content_type=mimetypes.guess_type(file)[0] or "text/plain")


def web_root(sites: Path, row: dict[str, str]) -> WebRoot:
    """For a row of sites.csv in the folder `sites`."""
    domain = row["domain"]
    name = f"{domain.partition('.')[0]}.test"
    is_app = row.get("rendering") == "spa"
    return WebRoot(folder=sites / domain, domain=domain, name=name, is_app=is_app)


def case_sites(
    folder: Path, domain: str, visits: list, index: str = "site.json"
) -> dict[str, MadeUpSite]:
    """`visits` is the sandbox's own list, whose last one is the request being answered."""

    def reply(spec: dict) -> Reply:
        if "with_cookie" in spec and "Cookie" in visits[-1].headers:
            spec = spec["with_cookie"]
        if "with_language" in spec and "Accept-Language" in visits[-1].headers:
            spec = spec["with_language"]
        body = (folder / spec["file"]).read_bytes() if "file" in spec else b""
        return Reply(body, spec["status"], headers=spec.get("headers", {}))

    sites: dict[str, MadeUpSite] = {}
    for key, spec in json.loads((folder / index).read_text()).items():
        host, _, path = key.partition("/")
        sites.setdefault(host or domain, MadeUpSite()).pages[f"/{path}"] = lambda spec=spec: reply(
            spec
        )
    return sites
