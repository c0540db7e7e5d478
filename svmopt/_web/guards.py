"""What keeps other sites out: each request's Host and Origin, and each reply's headers."""

import ipaddress
import re
import socket

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = {
    # MathML sets its alignment in style attributes.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "style-src-attr 'unsafe-inline'; img-src 'self' data:; font-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d+)?")


class Guard:
    """Refuses a request that another site made, or that came by a name which is not this server's.

    A site can point its own name at this computer, and its scripts would then share our origin.
    """

    def __init__(self, app: ASGIApp, host: str) -> None:
        self._app, self._is_local = app, _is_loopback(host)
        computer = socket.gethostname().lower()
        self._names = {host.lower(), computer, f"{computer.partition('.')[0]}.local"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                is_static = scope["path"].startswith("/static/")
                headers["Cache-Control"] = "no-cache" if is_static else "no-store"
            await send(message)

        refusal = self._refusal(Headers(scope=scope)) if scope["type"] == "http" else None
        app = self._app
        if refusal:
            app = JSONResponse({"error": {"code": "forbidden", "message": refusal}}, 403)
        await app(scope, receive, send_with_headers)

    def _refusal(self, headers: Headers) -> str | None:
        host = headers.get("host", "").lower()
        if not (match := _HOST.fullmatch(host)) or not self._is_own(match[1] or match[2]):
            return "The workbench does not answer to this name. Use the address that it printed."
        if headers.get("origin", f"http://{host}").lower() not in (
            f"http://{host}",
            f"https://{host}",
        ):
            return "The workbench takes no requests from other sites."
        return None

    def _is_own(self, name: str) -> bool:
        if _is_loopback(name):
            return True
        return not self._is_local and (name in self._names or _address(name) is not None)


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def _is_loopback(name: str) -> bool:
    return name == "localhost" or bool((address := _address(name)) and address.is_loopback)
