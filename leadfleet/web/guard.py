"""What keeps the page from other people, and from other sites in the same browser."""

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
    host = request.headers.get("host", "")
    name = host if host.endswith("]") else host.rpartition(":")[0] or host
    tokens = request.query_params.get("token", ""), request.cookies.get(address.cookie_name, "")
    if refused := address.refusal(name, request.headers.get("authorization", ""), *tokens):
        return PlainTextResponse(refused.text, refused.status, refused.headers)
    if _is_from_elsewhere(request, host):
        return PlainTextResponse("Another site may not use this page.", 403)
    return None


def signing_in(address: ListenAddress, request: Request) -> Response | None:
    """A browser keeps the token as a cookie, and goes on to an address without it."""
    has_token = address.is_its_token(request.query_params.get("token", ""))
    if not (
        has_token and request.method == "GET" and "text/html" in request.headers.get("accept", "")
    ):
        return None
    rest = request.url.remove_query_params("token")
    response = RedirectResponse(
        f"/{rest.path.lstrip('/')}{'?' * bool(rest.query)}{rest.query}", 303
    )
    response.set_cookie(address.cookie_name, address.token, SIGNED_IN_S, httponly=True)
    return response


def _is_from_elsewhere(request: Request, host: str) -> bool:
    """Another port of this machine is another site too. Only a link to a page is let in."""
    site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin", "")
    if request.method not in ("GET", "HEAD"):
        # Browsers send Sec-Fetch-Site only to loopback and HTTPS, and Origin with every post.
        return site != "same-origin" if site else origin.partition("://")[2] != host or not origin
    is_link = request.headers.get("sec-fetch-dest") == "document"
    return site not in (None, "none", "same-origin") and (
        not is_link or "/download" in request.url.path
    )
