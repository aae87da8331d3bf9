"""Keeps the page from other people, and from other sites in the same browser."""

from fastapi import Request, Response
from fastapi.responses import PlainTextResponse, RedirectResponse

from leadfleet.config.listening import SIGNED_IN_S, ListenAddress

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",  # with no-referrer, our own forms would send no origin
    "Cache-Control": "no-store",
}


def refusal(address: ListenAddress, request: Request) -> Response | None:
    """Return an error for a request that has a wrong host or token, or is from another site."""
    host = request.headers.get("host", "")
    refused = address.refusal(
        _without_port(host),
        request.headers.get("authorization", ""),
        request.query_params.get("token", ""),
        request.cookies.get(address.cookie_name, ""),
    )
    if refused:
        return PlainTextResponse(refused.text, refused.status, refused.headers)
    if _is_cross_site(request, host):
        return PlainTextResponse("Another site may not use this page.", 403)
    return None


def sign_in_redirect(address: ListenAddress, request: Request) -> Response | None:
    """Return a redirect that moves the token from a browser's URL to a cookie, if it has one."""
    has_token = address.is_its_token(request.query_params.get("token", ""))
    wants_a_page = request.method == "GET" and "text/html" in request.headers.get("accept", "")
    if not (has_token and wants_a_page):
        return None
    url = request.url.remove_query_params("token")
    target = "/" + url.path.lstrip("/")  # two slashes would name another host
    if url.query:
        target += f"?{url.query}"
    response = RedirectResponse(target, 303)
    response.set_cookie(address.cookie_name, address.token, SIGNED_IN_S, httponly=True)
    return response


def _without_port(host: str) -> str:
    if host.endswith("]"):  # an IPv6 address with no port
        return host
    return host.rpartition(":")[0] or host


def _is_cross_site(request: Request, host: str) -> bool:
    """Tell whether another site made the request, other than by a link to a page.

    Another port of this machine counts as another site.
    """
    site = request.headers.get("sec-fetch-site")
    if request.method not in ("GET", "HEAD"):
        # Browsers send Sec-Fetch-Site only to loopback and HTTPS, and Origin with every post.
        if site:
            return site != "same-origin"
        origin = request.headers.get("origin", "")
        return not origin or origin.partition("://")[2] != host
    if site in (None, "none", "same-origin"):
        return False
    is_link = request.headers.get("sec-fetch-dest") == "document"
    return not is_link or "/download" in request.url.path
