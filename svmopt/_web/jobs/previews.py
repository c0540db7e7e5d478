"""A student's PDF or photo as a picture of our own making, so that nothing in it can run."""

import base64
import io
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any

from svmopt._errors import FormatError, OptionError

if TYPE_CHECKING:
    from PIL.Image import Image

_SUFFIXES = ".pdf .png .jpg .jpeg .gif .heic .webp .tif .tiff .bmp"
# Pillow would hand some other formats to a program, as EPS to Ghostscript.
_FORMATS = ("PNG", "JPEG", "GIF", "HEIF", "WEBP", "TIFF", "BMP")
_LONGEST_SIDE = 1800


def has_preview(name: str) -> bool:
    return PurePosixPath(name).suffix.lower() in _SUFFIXES.split()


def preview(root: Path, name: str, page: int) -> dict[str, Any]:
    """One page, from 0, as a data URL, and the number of `pages`."""
    import pypdfium2
    from PIL import Image

    from svmopt._classroom.originals import read_original

    content = read_original(root, name)
    try:
        is_pdf = name.lower().endswith(".pdf")
        image, pages = _of_pdf(content, page) if is_pdf else _of_photo(content, page)
    except (IndexError, EOFError):
        raise OptionError(f"The file has no page {page + 1}.") from None
    except (pypdfium2.PdfiumError, Image.DecompressionBombError, OSError, ValueError, SyntaxError):
        cause = "This file cannot be shown: it is damaged, locked or not what its name says."
        raise FormatError(cause) from None
    paper = Image.new("RGB", image.size, "white")
    paper.paste(image, mask=image)
    paper.save(encoded := io.BytesIO(), "JPEG", quality=85)
    data = base64.b64encode(encoded.getvalue()).decode()
    return {"pages": pages, "image": f"data:image/jpeg;base64,{data}"}


def _of_pdf(content: bytes, number: int) -> tuple["Image", int]:
    import pypdfium2

    document = pypdfium2.PdfDocument(content)
    document.init_forms()
    if number >= len(document):
        raise IndexError
    page = document[number]
    image = page.render(scale=_LONGEST_SIDE / max(page.get_size())).to_pil()
    return image.convert("RGBA"), len(document)


def _of_photo(content: bytes, number: int) -> tuple["Image", int]:
    import pi_heif
    from PIL import Image, ImageOps

    pi_heif.register_heif_opener()
    photo = Image.open(io.BytesIO(content), formats=_FORMATS)
    pages = getattr(photo, "n_frames", 1) if photo.format == "TIFF" else 1
    photo.seek(number)
    photo.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    return ImageOps.exif_transpose(photo).convert("RGBA"), pages
