"""Which job boards a company's pages link to, embed or redirect to."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from leadfleet.config.job_boards import BoardVendor, board_table
from leadfleet.records.page import Link, Load, Page, Via
from leadfleet.worker.page.detect import technology


class Board(NamedTuple):
    vendor: str  # a key in job_boards.toml
    name: str

    @property
    def spec(self) -> BoardVendor:
        return board_table().vendors[self.vendor]

    @property
    def url(self) -> str:
        return self.spec.page.format(self.name)

    @property
    def list_url(self) -> str:
        return self.spec.list_url.format(self.name)


@lru_cache(maxsize=4096)
def board_at(url: str) -> Board | None:
    for vendor, spec in board_table().vendors.items():
        for pattern in spec.addresses:
            if found := pattern.match(url):
                return Board(vendor, found["name"])
    return None


def embedded_in(page: Page) -> list[Board]:
    loaded = (board_at(text) for via, text in page.loads or () if via is Via.CODE)
    return list(filter(None, loaded))


def own_boards(domain: str, pages: Iterable[Page], redirects: Iterable[str] = ()) -> list[Board]:
    """Return the company's readable boards. An investor's site links to other companies' too.

    `redirects` are where the site's own pages have led.
    """
    sure, offered = list(filter(None, map(board_at, redirects))), []
    for page in pages:
        sure += embedded_in(page)
        for link in page.links:
            if (board := board_at(link.url)) is None:
                continue
            label_names_owner = _letters(board.name) in _letters(link.label)
            if is_named_after(domain, board.name):
                sure.append(board)
            elif _offers_jobs(link, page) and not label_names_owner:
                offered.append(board)
    is_the_only_one = len({board.name.lower() for board in offered}) == 1
    found = sure or (offered if is_the_only_one else [])
    return list({board.url.lower(): board for board in found}.values())


def unread_boards(
    domain: str, pages: Mapping[str, Page], redirects: Iterable[str] = ()
) -> list[str]:
    """Name each job board that may be the company's, and is not among `pages` whole."""
    addresses = [*pages, *filter(None, redirects)]
    loads = [load for page in pages.values() for load in page.loads or ()]
    for page in pages.values():
        addresses += (link.url for link in page.links if _offers_jobs(link, page))
        addresses += (link.url for link in page.links if has_own_name(domain, link.url))
    boards = own_boards(domain, pages.values()) + list(filter(None, map(board_at, addresses)))
    whole = {url.lower() for url, page in pages.items() if not page.cut}
    unread = [board.url for board in boards if board.url.lower() not in whole]

    loads += (Load(Via.CODE, url) for url in addresses if not _is_vendors_own(url))
    accounted_for = {board.spec.tool for board in boards}
    for tool in job_tools(domain, loads):
        if tool not in accounted_for:
            unread.append(f"the job list from {tool}")
    return list(dict.fromkeys(unread))


def job_tools(domain: str, loads: Iterable[Load]) -> Iterator[str]:
    for load in loads:
        yield from (tool.name for tool in technology.tools_in(load, domain) if tool.is_a_job_board)


def has_own_name(domain: str, url: str) -> bool:
    """Tell whether an address at a job tool has the company's name in its host or its path."""
    if not any(job_tools(domain, [Load(Via.CODE, url)])) or _is_vendors_own(url):
        return False
    host, path = technology.host_and_path(url)
    names = host.partition(".")[0], *path.partition("?")[0].split("/")[:4]
    return any(is_named_after(domain, name) for name in names)


def is_named_after(domain: str, name: str) -> bool:
    labels = domain.split(".")
    ours = {*labels[:1], *labels[-2:-1], "".join(labels)} - {"co", "com", "org"}
    return bool(_stems(name) & {stem for own in ours for stem in _stems(own)})


def _is_vendors_own(url: str) -> bool:
    """Tell whether a link such as "Powered by Personio" leads to the vendor's own pages."""
    host, path = technology.host_and_path(url)
    if technology.split_host(host)[0] in ("", "www"):
        return not board_table().customer_path.search(path)
    return technology.is_marketing(url)


def _offers_jobs(link: Link, page: Page) -> bool:
    page_path = technology.host_and_path(page.url)[1]
    return bool(board_table().job_words.search(f"{link.label} {page_path}"))


def _stems(name: str) -> set[str]:
    plain, table = _letters(name), board_table()
    return {plain, table.name_prefix.sub("", plain), table.name_suffix.sub("", plain)} - {""}


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower().replace("%20", "")))
