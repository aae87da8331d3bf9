"""Holds the cookies of one visit to a site, in memory only."""

from email.message import Message
from http.cookiejar import CookieJar
from io import BytesIO
from urllib.request import Request
from urllib.response import addinfourl

from leadfleet.worker.fetch.scope import Url

_MAX_COOKIES = 150
_MAX_COOKIE_CHARS = 4096


class Cookies:
    """Stores cookies, up to a limit on their number and size."""

    def __init__(self) -> None:
        self._jar = CookieJar()

    def store(self, url: Url, set_cookies: list[str]) -> None:
        """Store the cookies from the Set-Cookie headers of a response from `url`."""
        if not set_cookies or len(self._jar) > _MAX_COOKIES:
            return
        headers = Message()
        for cookie in set_cookies[:_MAX_COOKIES]:
            if len(cookie) <= _MAX_COOKIE_CHARS:
                headers["Set-Cookie"] = cookie
        reply = addinfourl(BytesIO(), headers, str(url))
        self._jar.extract_cookies(reply, Request(str(url)))  # type: ignore[arg-type]

    def header_for(self, url: Url) -> str:
        """Return the value of the Cookie header for a request to `url`, or "" if there is none."""
        if not self._jar:
            return ""
        request = Request(str(url))
        self._jar.add_cookie_header(request)
        return request.get_header("Cookie", "")


def cookie_header(jars: list[Cookies], url: Url) -> dict[str, str]:
    """Return one Cookie header with what all the jars have for `url`, or no header."""
    cookies = "; ".join(filter(None, (jar.header_for(url) for jar in jars)))
    return {"Cookie": cookies} if cookies else {}
