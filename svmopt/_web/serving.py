"""`serve`."""

import secrets
import socket
import webbrowser
from contextlib import suppress
from pathlib import Path

from svmopt._errors import FileError, OptionError, Place, UnsupportedError, option
from svmopt._report.terminal import printable, to_stderr


def serve(
    *,
    port: int = 8000,
    host: str = "127.0.0.1",
    browser: bool = True,
    class_: str | Path | None = None,
    against: str | Path | None = None,
) -> None:
    """Run the workbench until Ctrl-C, and print its address. It needs the extra `web`.

    Parameters
    ----------
    port : int, default 8000
        With 0, any port that is free.
    host : str, default "127.0.0.1"
        The address to listen on. The default is reached from this computer alone.
    browser : bool, default True
        Open the first page in the web browser.
    class_ : str or Path, optional
        A folder or zip of answers, to review. Decisions are kept in a file beside it.
    against : str or Path, optional
        The exercise to answer and to review: a catalog name, a primal's file or an exercise file.

    Examples
    --------
    >>> import svmopt
    >>> svmopt.serve(class_="answers", against="c-svm")  # doctest: +SKIP
    """
    try:
        import uvicorn

        from svmopt._web.app import workbench
    except ModuleNotFoundError as error:
        advice = "Install svmopt with its extra web: in a clone, pip install '.[web]'."
        raise UnsupportedError(f"The workbench needs {error.name}.", advice=advice) from None
    _require_exercise(class_, against)
    token = secrets.token_urlsafe(24)
    with _listening(host, port) as listener:
        name = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        address = f"http://{f'[{name}]' if ':' in name else name}:{listener.getsockname()[1]}"
        pages = {"Workbench": f"{address}/"}
        pages |= {"Answer": f"{address}/answer"} if against else {}
        pages |= {"Review": f"{address}/review?token={token}"} if class_ else {}
        app = workbench(host, against, class_, token)
        print(printable("\n".join(f"{page:<10} {url}" for page, url in pages.items())), flush=True)
        to_stderr(f"{'Keep the address of Review to yourself. ' * bool(class_)}Ctrl-C stops it.")
        if browser:
            webbrowser.open([*pages.values()][-1])
        # An access log would hold the token.
        config = uvicorn.Config(
            app, log_level="warning", access_log=False, ws="none", timeout_graceful_shutdown=1
        )
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _require_exercise(class_: str | Path | None, against: str | Path | None) -> None:
    if class_ is not None and against is None:
        raise OptionError(f"A class needs its exercise. Add {option('against', 'FORM')}.")
    if class_ is not None:
        path = Path(class_)
        if not (path.is_dir() or (path.is_file() and path.suffix.lower() == ".zip")):
            raise FileError("There is no such folder or zip. Check the path.", Place(str(path)))
    if against is not None:
        from svmopt._classroom import read_exercise

        read_exercise(against)


def _listening(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        cause = f"Cannot listen on {host}, port {port}: {str(error).partition(' (while')[0]}."
        raise OptionError(cause, advice=f"Try {option('port', 0)}, for any free port.") from None
    # Without this, the body of a reply waits 40 ms for the acknowledgement of its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
