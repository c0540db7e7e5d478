"""A results folder's own record: what was asked for, and the rows so far.

run.json is written before the first row. rows.jsonl gains a line for each row, and a line without
its end is one that a kill cut short. Both must open in every later release.
"""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, Generic, Protocol, Self, TypeVar

from svmopt._errors import FileError, FormatError, InputError, MismatchError, Place, option
from svmopt._files import make_folder, write_text

MANIFEST, JOURNAL = "run.json", "rows.jsonl"


class _Manifest(Protocol):
    """A dataclass of all that the rows depend on. `command` and `format` say whose file it is."""

    __dataclass_fields__: ClassVar[dict[str, Any]]
    command: ClassVar[str]
    format: ClassVar[int]

    @property
    def date(self) -> str: ...

    def changes(self, now: Self) -> Iterator[str]:
        """Why rows of this run would not be rows of that one."""


class _Row(Protocol):
    __dataclass_fields__: ClassVar[dict[str, Any]]

    @property
    def identity(self) -> tuple[Any, ...]: ...


M = TypeVar("M", bound=_Manifest)
R = TypeVar("R", bound=_Row)


@dataclass(frozen=True)
class Record(Generic[M, R]):
    manifest: M
    rows: list[R]


class Store(Generic[M, R]):
    def __init__(self, folder: Path, manifest_type: type[M], row_type: type[R]) -> None:
        self.folder = folder
        self._manifest, self._journal = folder / MANIFEST, folder / JOURNAL
        self._manifest_type, self._row_type = manifest_type, row_type
        self._command = manifest_type.command

    @contextmanager
    def claimed(self, *outputs: str) -> Iterator[None]:
        """Lock the folder against other runs. In a new one, the `outputs` must not exist yet."""
        make_folder(self.folder)
        if not self._manifest.exists():
            self._require_empty(JOURNAL, *outputs)
        append(self._journal, "")
        with self._journal.open("ab") as journal:
            if not _locked(journal.fileno()):
                message = "Another run is writing to this folder. Wait for its end."
                raise FileError(message, Place(str(self.folder)))
            yield

    def resume(self, manifest: M) -> Record[M, R]:
        """The stored record, which must be of the same run if it has rows, or else a new one."""
        if self._manifest.exists() and (record := self.read()).rows:
            if change := next(record.manifest.changes(manifest), None):
                raise MismatchError(
                    f"The rows here are of another run: {change}. Write to a new folder, or see "
                    f"these rows with {option('report_only', True)}.",
                    Place(str(self.folder)),
                )
            record = Record(replace(manifest, date=record.manifest.date), record.rows)
        else:
            record = Record(manifest, [])
        os.truncate(self._journal, self._journal.read_bytes().rfind(b"\n") + 1)
        document = {f"svmopt_{self._command}": manifest.format, **asdict(record.manifest)}
        write_text(self._manifest, json.dumps(document, indent=1))
        return record

    def add(self, row: R) -> None:
        append(self._journal, json.dumps(asdict(row), allow_nan=False) + "\n", sync=True)

    def read(self) -> Record[M, R]:
        if not self._manifest.is_file():
            message = f"This folder holds no results of svmopt {self._command}."
            raise FormatError(message, Place(str(self.folder)))
        with self._reading(self._manifest):
            document = json.loads(self._manifest.read_bytes())
            if document.pop(f"svmopt_{self._command}") > self._manifest_type.format:
                message = "A later release of svmopt wrote this. Upgrade to open it."
                raise FormatError(message, Place(str(self._manifest)))
            manifest = self._manifest_type(**document)
        with self._reading(self._journal):
            *lines, _ = self._journal.read_bytes().split(b"\n")
            return Record(manifest, [self._row_type(**json.loads(line)) for line in lines])

    def _require_empty(self, *names: str) -> None:
        for path in (self.folder / name for name in names):
            if path.exists() and (path != self._journal or path.stat().st_size):
                message = f"This is not from svmopt {self._command}, and would be lost."
                raise FileError(message, Place(str(path)), "Choose another folder.")

    @contextmanager
    def _reading(self, path: Path) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except (OSError, ValueError, TypeError, KeyError, AttributeError):
            message = f"This file is missing, damaged or not from svmopt {self._command}."
            raise FormatError(message, Place(str(path)), "Choose another folder.") from None


def append(path: Path, text: str, sync: bool = False) -> None:
    try:
        with path.open("ab") as file:
            file.write(text.encode())
            file.flush()
            if sync:
                os.fsync(file.fileno())
    except OSError as error:
        message = f"Cannot write the file: {error.strerror}. Run the command again to resume."
        raise FileError(message, Place(str(path))) from None


def _locked(descriptor: int) -> bool:
    """Try to lock a file until it is closed or this process dies. Windows gets no lock."""
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
    return True
