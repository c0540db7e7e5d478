"""`svmopt serve`."""

from typing import Annotated

from typer import Option

import svmopt

_HOST = "The address to listen on. 0.0.0.0 lets the whole network in."
_AGAINST = "The exercise to answer and review: a problem, or EXERCISE.toml."


def serve(
    port: Annotated[int, Option(metavar="N", help="0 takes any free port.")] = 8000,
    host: Annotated[str, Option(metavar="ADDRESS", help=_HOST)] = "127.0.0.1",
    browser: Annotated[bool, Option(help="Open the first page.")] = True,
    class_: Annotated[
        str | None, Option("--class", metavar="DIR", help="A folder or zip of answers to review.")
    ] = None,
    against: Annotated[str | None, Option(metavar="FORM", help=_AGAINST)] = None,
) -> None:
    """Run the workbench in the browser: Derive, Explore, Answer and Review."""
    svmopt.serve(port=port, host=host, browser=browser, class_=class_, against=against)
