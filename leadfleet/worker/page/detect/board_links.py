"""Finds the job boards that a company's pages link to, embed or redirect to."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from leadfleet.config.job_boards import BoardVendor, board_table
from leadfleet.records.page import Link, Load, Page, Via
from leadfleet.worker.page.detect import technology


class Board(NamedTuple):
    """Identifies one company's job board at a vendor whose lists can be read."""

    vendor: str  # a key in job_boards.toml
    name: str

    @property
    def spec(self) -> BoardVendor:
        """Return the vendor's entry in job_boards.toml."""
        return board_table().vendors[self.vendor]

    @property
    def url(self) -> str:
        """Return the address of the page that visitors see."""
        return self.spec.page.format(self.name)

    @property
    def list_url(self) -> str:
        """Return the address from which the list of jobs is fetched."""
        return self.spec.list_url.format(self.name)


@lru_cache(maxsize=4096)
def board_at(url: str) -> Board | None:
    """Return the job board that a URL belongs to, or None."""
    for vendor, spec in board_table().vendors.items():
        for pattern in spec.addresses:
            if found := pattern.match(url):
                return Board(vendor, found["name"])
    return None


def embedded_in(page: Page) -> list[Board]:
    """Return the job boards that the page loads in a script or a frame."""
    return _boards_at(address for via, address in page.loads or () if via is Via.CODE)


def own_boards(domain: str, pages: Iterable[Page], redirects: Iterable[str] = ()) -> list[Board]:
    """Return the company's own job boards, and not those of others that its site links to.

    A board is its own if the site redirects to it or embeds it, or if it has the company's name.
    Failing that, it is if it is the only one that the site offers as its jobs. `redirects` are the
    URLs to which the site's pages have redirected.
    """
    certain = _boards_at(redirects)
    offered = []
    for page in pages:
        certain += embedded_in(page)
        for link in page.links:
            board = board_at(link.url)
            if board is None:
                continue
            # An investor's site labels each board with the name of the company that owns it.
            label_names_owner = _letters(board.name) in _letters(link.label)
            if is_named_after(domain, board.name):
                certain.append(board)
            elif _offers_jobs(link, page) and not label_names_owner:
                offered.append(board)
    boards = certain
    if not certain and len({board.name.lower() for board in offered}) == 1:
        boards = offered
    by_url = {board.url.lower(): board for board in boards}
    return list(by_url.values())


def unread_boards(
    domain: str, pages: Mapping[str, Page], redirects: Iterable[str] = ()
) -> list[str]:
    """Name each job board that may be the company's, and that `pages` does not hold in full."""
    addresses = [*pages, *filter(None, redirects)]
    loads = [load for page in pages.values() for load in page.loads or ()]
    for page in pages.values():
        addresses += (link.url for link in page.links if _offers_jobs(link, page))
        addresses += (link.url for link in page.links if has_own_name(domain, link.url))
    boards = own_boards(domain, pages.values()) + _boards_at(addresses)
    read_in_full = {url.lower() for url, page in pages.items() if not page.cut}
    unread = [board.url for board in boards if board.url.lower() not in read_in_full]

    loads += (Load(Via.CODE, url) for url in addresses if not _is_vendors_own(url))
    accounted_for = {board.spec.tool for board in boards}
    for tool in _job_tools(domain, loads):
        if tool not in accounted_for:
            unread.append(f"the job list from {tool}")
    return list(dict.fromkeys(unread))


def _job_tools(domain: str, loads: Iterable[Load]) -> Iterator[str]:
    """Yield the name of each job board tool that the loads show."""
    for load in loads:
        yield from (tool.name for tool in technology.tools_in(load, domain) if tool.is_a_job_board)


def has_own_name(domain: str, url: str) -> bool:
    """Tell whether an address at a job tool has the company's name in its host or its path."""
    if not any(_job_tools(domain, [Load(Via.CODE, url)])) or _is_vendors_own(url):
        return False
    host, path = technology.host_and_path(url)
    names = host.partition(".")[0], *path.partition("?")[0].split("/")[:4]
    return any(is_named_after(domain, name) for name in names)


def is_named_after(domain: str, name: str) -> bool:
    """Tell whether a board's name is the company's, give or take a usual prefix or suffix."""
    labels = domain.split(".")
    # For "jobs.acme.io" these are "jobs", "acme" and "jobsacmeio".
    own_names = {*labels[:1], *labels[-2:-1], "".join(labels)} - {"co", "com", "org"}
    variants = _name_variants(name)
    return any(variants & _name_variants(own_name) for own_name in own_names)


def _boards_at(urls: Iterable[str]) -> list[Board]:
    return [board for board in map(board_at, urls) if board]


def _is_vendors_own(url: str) -> bool:
    """Tell whether a link such as "Powered by Personio" leads to the vendor's own pages."""
    host, path = technology.host_and_path(url)
    if technology.split_host(host)[0] in ("", "www"):
        return not board_table().customer_path.search(path)
    return technology.is_marketing(url)


def _offers_jobs(link: Link, page: Page) -> bool:
    page_path = technology.host_and_path(page.url)[1]
    return bool(board_table().job_words.search(f"{link.label} {page_path}"))


def _name_variants(name: str) -> set[str]:
    plain = _letters(name)
    table = board_table()
    return {plain, table.name_prefix.sub("", plain), table.name_suffix.sub("", plain)} - {""}


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower().replace("%20", "")))
