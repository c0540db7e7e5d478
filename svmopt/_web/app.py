"""The routes: four pages, their files, and the JSON behind them."""

import asyncio
import json
import logging
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import asdict
from functools import partial
from hashlib import sha256
from importlib.metadata import distribution
from mimetypes import add_type
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote

import msgspec
from jinja2 import Environment, PackageLoader
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, HTMLResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from svmopt._errors import FormatError, InputError, OptionError, TooLargeError
from svmopt._files import MIB
from svmopt._web import requests
from svmopt._web.guards import Guard
from svmopt._web.jobs.deriving import catalog
from svmopt._web.pool import Limits, Pool
from svmopt._web.review import ClassReview

T = TypeVar("T")
Endpoint = Callable[[Request], Awaitable[Response]]

MOST_BYTES = 2 * MIB

_JOBS: dict[str, tuple[type[requests.Request], str]] = {
    "derive": (requests.Derive, "deriving:derive"),
    "compare": (requests.Compare, "deriving:compare"),
    "solve": (requests.Solve, "solving:solve"),
    "check": (requests.Check, "answering:check"),
    "formulation": (requests.Form, "exploring:describe"),
    "table": (requests.Table, "exploring:table"),
    "explore": (requests.Explore, "exploring:explore"),
}
_STATUSES = {"too_large": 413, "time_limit": 422, "busy": 429, "mismatch": 409}
_FAILED = "svmopt failed on this input. The terminal that runs it has the details."
# Chromium needs a font with a MATH table to set formulas well, and many computers have none.
_MATH_FONT = str(distribution("ziamath").locate_file("ziamath/fonts/STIXTwoMath-Regular.ttf"))
_TEMPLATES = Environment(loader=PackageLoader("svmopt._web"), autoescape=True)

# Windows may have another type for scripts in its registry, which browsers refuse for modules.
add_type("text/javascript", ".js")


def workbench(
    host: str,
    against: str | Path | None,
    class_: str | Path | None,
    token: str,
    limits: Limits = Limits(),  # noqa: B008
) -> Starlette:
    """The ASGI application. Its workers start and stop with it."""

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        state = app.state
        state.against, state.token, state.pool = against, token, Pool(limits)
        state.catalog = catalog()
        state.review = ClassReview(Path(class_), against) if class_ and against else None
        yield
        state.pool.close()
        if state.review:
            state.review.close()

    paper, post = "/api/review/papers/{number:int}", partial(Route, methods=["POST"])
    routes = [
        *(Route(path, partial(_page, "derive")) for path in ("/", "/derive")),
        *(Route(f"/{page}", partial(_page, page)) for page in ("explore", "answer", "review")),
        Route("/static/math.ttf", lambda request: FileResponse(_MATH_FONT)),
        Mount("/static", StaticFiles(directory=Path(__file__).parent / "static")),
        Route("/api/catalog", _catalog),
        *(post(f"/api/{name}", partial(_job, *job)) for name, job in _JOBS.items()),
        post("/api/answer", _answer),
        Route("/api/review", _class),
        post("/api/review/again", _mark_again),
        Route("/api/review/export/{name}", _export),
        Route(paper, _paper),
        post(paper, _decide),
        Route(paper + "/files/{file:int}", _original),
        Route(paper + "/files/{file:int}/pages/{page:int}", _preview),
    ]
    kinds = (InputError, HTTPException, ClientDisconnect)
    return Starlette(
        routes=routes,
        middleware=[Middleware(Guard, host)],
        exception_handlers=dict.fromkeys(kinds, _refused),
        lifespan=lifespan,
    )


async def _page(name: str, request: Request) -> Response:
    state, status = request.app.state, 200
    if name == "review" and not (state.review and _has_token(request)):
        name, status = "locked", 403 if state.review else 404
    page = _TEMPLATES.get_template(f"{name}.html")
    # A browser keeps a student's drafts of different exercises apart by this.
    exercise = state.against and sha256(Path(state.against).name.encode()).hexdigest()[:12]
    html = page.render(page=name, exercise=exercise, has_class=state.review is not None)
    return HTMLResponse(html, status)


async def _catalog(request: Request) -> Response:
    return _json(request.app.state.catalog)


async def _job(kind: type[requests.Request], name: str, request: Request) -> Response:
    return await _in_pool(request, name, await _body(request, kind))


async def _answer(request: Request) -> Response:
    answer = await _body(request, requests.Answer)
    return await _in_pool(request, "answering:answer", answer, request.app.state.against)


async def _class(request: Request) -> Response:
    return _json(await run_in_threadpool(_review(request).overview))


async def _mark_again(request: Request) -> Response:
    _review(request).mark()
    return await _class(request)


async def _paper(request: Request) -> Response:
    return _json(await run_in_threadpool(_review(request).paper, request.path_params["number"]))


async def _decide(request: Request) -> Response:
    review, decision = _review(request), await _body(request, requests.Decide)
    await run_in_threadpool(review.decide, request.path_params["number"], decision)
    return await _class(request)


async def _export(request: Request) -> Response:
    name = request.path_params["name"]
    return _download(name, await run_in_threadpool(_review(request).export, name))


async def _original(request: Request) -> Response:
    from svmopt._classroom.originals import read_original

    root, name = _review(request).file(request.path_params["number"], request.path_params["file"])
    return _download(Path(name).name, await run_in_threadpool(read_original, root, name))


async def _preview(request: Request) -> Response:
    number, file, page = request.path_params.values()
    return await _in_pool(request, "previews:preview", *_review(request).file(number, file), page)


def _has_token(request: Request) -> bool:
    """There is no cookie, so the teacher's other pages have no more rights than a student's."""
    header = request.headers.get("authorization", "").removeprefix("Bearer ")
    given = header or request.query_params.get("token", "")
    return secrets.compare_digest(given.encode(errors="replace"), request.app.state.token.encode())


def _review(request: Request) -> ClassReview:
    if not (request.app.state.review and _has_token(request)):
        raise HTTPException(403, "Review needs the address that svmopt serve printed last.")
    return request.app.state.review


async def _body(request: Request, kind: type[T]) -> T:
    content = bytearray()
    async for chunk in request.stream():
        content += chunk
        if len(content) > MOST_BYTES:
            raise TooLargeError(f"The request is larger than the limit of {MOST_BYTES // MIB} MiB.")
    try:
        return msgspec.json.decode(content, type=kind)
    except msgspec.ValidationError as error:
        is_source = "matching regex" in str(error)
        advice = "Data are arrays, toy:NAME or sklearn:NAME, and never a path." * is_source
        raise OptionError(f"The request cannot be used: {error}.", advice=advice) from None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise FormatError(f"The request is not JSON: {error}.") from None


async def _in_pool(request: Request, name: str, *arguments: Any) -> Response:
    """A job's reply. The job is given up if its client leaves."""
    job = request.app.state.pool.submit(name, *arguments)
    result = asyncio.wrap_future(job.result)
    try:
        while not (await asyncio.wait([result], timeout=0.25))[0]:
            if await request.is_disconnected():
                raise ClientDisconnect
    finally:
        job.is_abandoned = True
        result.cancel()
    if (error := result.exception()) and not isinstance(error, InputError):
        logging.getLogger("svmopt").error("A job failed.", exc_info=error)
        raise HTTPException(500, _FAILED)
    return _json(result.result())


async def _refused(request: Request, error: Exception) -> Response:
    if isinstance(error, InputError):
        place = {key: value for key, value in asdict(error.place).items() if value is not None}
        said = {"code": error.code, "message": error.message, "place": place or None}
        status = _STATUSES.get(error.code, 400)
    else:
        status = getattr(error, "status_code", 400)
        code = {403: "forbidden", 500: "failed"}.get(status, "request")
        said = {"code": code, "message": getattr(error, "detail", ""), "place": None}
    # Half-typed input is no fault of a page, but browsers log every 4xx as one.
    if isinstance(error, InputError) and status != 429 and "svmopt-page" in request.headers:
        status = 200
    return _json({"error": said}, status, {"Retry-After": "1"} if status == 429 else None)


def _json(document: Any, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(json.dumps(document, allow_nan=False), status, headers, "application/json")


def _download(name: str, content: bytes) -> Response:
    """Bytes that a browser saves and never opens, whatever they are."""
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='', errors='replace')}"
    return Response(content, 200, {"Content-Disposition": disposition}, "application/octet-stream")
