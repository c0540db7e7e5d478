"""The bytes of a file as it was handed in, found again by its name in the marks."""

import io
import zipfile
from hashlib import sha256
from pathlib import Path, PurePosixPath
from typing import IO

from svmopt._classroom.containers import MAX_INNER, _name, _open_member, _zip_errors
from svmopt._errors import FileError, InputError
from svmopt._files import on_disk, read_bytes


def read_original(root: Path, name: str) -> bytes:
    """The file `name` in the folder or zip `root`, or in a zip within. No link is followed."""
    path, parts = root, list(PurePosixPath(name).parts)
    while parts and path.is_dir():
        path = _member_of(path, parts.pop(0))
    if not path.is_file():
        raise FileError("This is not a regular file.")
    return _unzipped(path, "/".join(parts)) if parts else read_bytes(on_disk(path), MAX_INNER)


def digest(root: Path, name: str) -> str:
    """The file's SHA-256, or nothing if it cannot be read."""
    try:
        return sha256(read_original(root, name)).hexdigest()
    except InputError:
        return ""


def _member_of(folder: Path, part: str) -> Path:
    if part in ("..", "/") or (folder / part).is_symlink():
        raise FileError("This is a link, which is not followed.")
    return folder / part


def _unzipped(file: Path | IO[bytes], name: str) -> bytes:
    with _zip_errors(), zipfile.ZipFile(file) as archive:
        for info in archive.infolist():
            own = str(PurePosixPath(_name(info)))
            if not info.is_dir() and f"{name}/".startswith(f"{own}/"):
                content = read_bytes(lambda: _open_member(archive, info), MAX_INNER)  # noqa: B023
                rest = name[len(own) + 1 :]
                return _unzipped(io.BytesIO(content), rest) if rest else content
    raise FileError("The zip no longer holds this file.")
