"""Results go to standard output, and everything else to standard error."""

import json
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from svmopt._errors import InputError
from svmopt._report.terminal import to_stderr

_FLAGS = {"params": "-p", "output": "-o", "sample_weight": "--weights"}


def print_json(document: Any) -> None:
    print(json.dumps(document, allow_nan=False))


def print_result(
    result: Any, as_json: bool, remarks: Iterable[str] = (), write: Callable[[Any], str] = str
) -> None:
    """Print a result as JSON, or else as the text that `write` makes of it, and then warn."""
    if as_json:
        print_json(result.to_json())
    else:
        print(write(result), flush=True)
    for warning in remarks:
        to_stderr(f"warning: {warning}")


@contextmanager
def reporting_errors() -> Iterator[None]:
    """End with one message and exit code 2 on bad input, a full disk or a lack of memory."""
    try:
        try:
            # An overflow shows in the certificate, and NumPy's line of source would tell no more.
            with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
                yield
        finally:
            sys.stdout.flush()
        return
    except InputError as error:
        message = str(error)
    except MemoryError:
        message = "There is not enough memory. Use fewer samples or features."
    except OSError as error:
        message = f"{error.filename}: " if error.filename else ""
        message += f"{error.strerror or error}."
        # Python flushes once more as it exits, and would report the same fault again.
        with suppress(OSError), open(os.devnull, "w") as nowhere:
            os.dup2(nowhere.fileno(), sys.stdout.fileno())
    to_stderr(f"error: {message}")
    sys.exit(2)


def as_flag(keyword: str, value: Any) -> str:
    """A Python keyword argument as the command line spells it, for advice in messages."""
    flag = _FLAGS.get(keyword) or f"--{'no-' * (value is False)}{keyword.replace('_', '-')}"
    if isinstance(value, dict):
        return " ".join(f"{flag} {name}={item}" for name, item in value.items())
    return flag if value is None or isinstance(value, bool) else f"{flag} {value}"
