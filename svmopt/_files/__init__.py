"""Read text up to a limit, and write a file so that it is either whole or as it was."""

import locale
import os
import stat
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import IO, BinaryIO
from uuid import uuid4

from svmopt._errors import FileError, FormatError, InputError, Place, TooLargeError

# Opens a file on disk, or a member of a zip.
Opener = Callable[[], AbstractContextManager[IO[bytes]]]

MIB = 2**20


def on_disk(path: str | Path) -> Opener:
    return lambda: open(path, "rb")


def read_bytes(opener: Opener, limit: int) -> bytes:
    try:
        with opener() as stream:
            content = stream.read(limit + 1)
    except OSError as error:
        raise FileError(f"The file cannot be read: {error.strerror}.") from None
    if len(content) > limit:
        raise TooLargeError(f"The file is larger than the limit of {limit // MIB} MiB.")
    return content


def decoded(content: bytes) -> str:
    """Text in the encoding of its byte-order mark, or else in UTF-8, or else in a code page.

    Latin-1 takes any byte, so words in an unknown code page at least stay distinct.
    """
    if content.isascii():  # spares most files the import
        text = content.decode()
    else:
        from bs4 import UnicodeDammit

        encodings = ["utf-8", locale.getencoding(), "windows-1252", "latin-1"]
        text = UnicodeDammit(content, user_encodings=encodings).unicode_markup or ""
    if "\0" in text:
        raise FormatError("This is not a text file. Save it as text, in UTF-8.")
    return text


def read_text(path: str | Path) -> str:
    """The text of a file of at most 1 MiB."""
    try:
        return decoded(read_bytes(on_disk(path), MIB))
    except InputError as error:
        raise error.at(Place(str(path))) from None


@contextmanager
def reading(damage: str, place: Place | None = None) -> Iterator[None]:
    """Report as `damage` whatever a library raises on a file, which may be anything at all."""
    try:
        yield
    except InputError as error:
        raise error if str(error.place) else error.at(place) from None
    except MemoryError:
        raise TooLargeError("The file does not fit in memory, or is damaged.", place) from None
    except Exception as error:
        raise FormatError(damage, place) from error


def write_text(path: str | Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode(errors="replace"))


@contextmanager
def replacing(path: str | Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once the block ends without an error."""
    require_writable(path)
    target = Path(path).resolve()
    draft = target.with_name(f".{uuid4().hex}.part")
    try:
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise FileError(f"Cannot write the file: {error.strerror}.", Place(str(path))) from None
    finally:
        draft.unlink(missing_ok=True)


def require_writable(path: str | Path, *inputs: object) -> None:
    """Refuse a path that cannot be written, or that is one of the command's `inputs`."""
    target, place = Path(os.path.realpath(path)), Place(str(path))
    try:
        is_special = not stat.S_ISREG(target.stat().st_mode)
    except (FileNotFoundError, NotADirectoryError):
        is_special = False
    except OSError as error:
        raise FileError(f"Cannot write the file: {error.strerror}.", place) from None
    if is_special:
        raise FileError("This is not a regular file. Give a file's name.", place)
    if not os.access(target.parent, os.W_OK) or not target.parent.is_dir():
        raise FileError("Cannot write there: the folder is missing or read-only.", place)
    if any(
        isinstance(given, str | Path) and os.path.realpath(given) == str(target) for given in inputs
    ):
        raise FileError("That file is an input of this command. Write to another.", place)


def make_folder(path: str | Path) -> None:
    try:
        Path(path).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FileError(f"Cannot make a folder here: {error.strerror}.", Place(str(path))) from None
