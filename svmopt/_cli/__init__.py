"""The command line: arguments in, one public call, output out.

Commands reach the library through `svmopt`'s lazy names, so that --help loads none of it.
"""

import atexit
import gc
import sys
from typing import Annotated, Any, cast

import typer

from svmopt._cli import assigning, benchmarking, checking, deriving, serving, solving, studying
from svmopt._cli.output import as_flag, reporting_errors
from svmopt._errors import InputError, option_spelling
from svmopt._report.terminal import to_stderr

app = typer.Typer(
    help="Derive, solve and certify support vector machines from their primal alone.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("list")(deriving.list_names)
app.command()(deriving.derive)
app.command()(solving.solve)
app.command()(solving.predict)
app.command()(solving.verify)
app.command()(solving.export)
app.command()(studying.compare)
app.command()(studying.sweep)
app.command(cls=checking.CheckCommand)(checking.check)
app.command()(checking.template)
app.command()(assigning.assign)
app.command()(benchmarking.bench)
app.command()(benchmarking.study)
app.command()(serving.serve)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"svmopt {version('svmopt')}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    # Searching the imported modules for garbage, again and again, took a fifth of a short command.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    cast(Any, sys.stdout).reconfigure(encoding="utf-8", errors="backslashreplace")
    spelling = option_spelling.set(as_flag)
    try:
        with reporting_errors():
            app(prog_name="svmopt")
    finally:
        option_spelling.reset(spelling)
