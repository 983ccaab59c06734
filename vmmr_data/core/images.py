"""The one image decoder: format from the bytes, EXIF orientation applied, sRGB out."""

import hashlib
import io
import re
import warnings
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from PIL import ExifTags, Image, UnidentifiedImageError

from vmmr_data.core.errors import VmmrError

MAX_PIXELS = 260_000_000
MAX_BYTES = 256 * 2**20
MAX_SIDE = 65_535  # as in JPEG; each row costs memory of its own, however narrow
MAX_SCANS = 500  # cameras write up to a dozen, and each tiny one is a pass over all the pixels

PHOTO_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".webp", ".avif", ".heic", ".heif"}
    | {".gif", ".bmp", ".tif", ".tiff"}
)

# Only photo formats are opened: Pillow hands some others, such as EPS, to outside programs.
_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "GIF", "BMP", "TIFF")
_SUFFIXES = {"JPEG": ".jpg", "MPO": ".jpg", "HEIF": ".heic"}
_START_OF_SCAN, _END_OF_IMAGE = b"\xff\xda", b"\xff\xd9"
_SCAN = re.compile(_START_OF_SCAN + rb"\x00(?:\x08\x01|\x0a\x02|\x0c\x03|\x0e\x04)")
# ITU T.81, B.2.3: one component, a band that leaves out the DC term, and bit 0 alone.
_LAST_BIT_SCAN = re.compile(_START_OF_SCAN + rb"\x00\x08\x01..[^\x00].\x10", re.DOTALL)
_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

# Pillow's own limit would refuse a 200-megapixel phone photo. It warns above this value and
# refuses above twice it; `decode` refuses in between.
if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
# Damaged EXIF data is common and harmless, and Pillow's warnings about it name no file.
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.TiffImagePlugin")


class UnreadableImage(VmmrError):
    reason = "corrupt"


class ImageTooLarge(UnreadableImage):
    reason = "too_large"


class ChangedFile(VmmrError):
    """It may hold a good picture, but not the one whose results are stored under its hash."""


class KnownFile(NamedTuple):
    path: Path
    sha256: str


PhotoFile = Path | KnownFile


class Decoded(NamedTuple):
    """`width` and `height` are the upright photo's own, even where `image` is smaller."""

    image: Image.Image
    width: int
    height: int


def read_file(path: Path) -> bytes:
    if path.stat().st_size > MAX_BYTES:
        raise ImageTooLarge(f"the file is larger than {MAX_BYTES // 2**20} MB")
    return path.read_bytes()


def open_photo(file: PhotoFile, at_least: int | None = None) -> Decoded:
    """`decode` for a file, whose errors name it. A known file must still have its hash."""
    path, sha256 = file if isinstance(file, KnownFile) else (file, None)
    try:
        data = read_file(path)
        if sha256 and hashlib.sha256(data).hexdigest() != sha256:
            raise ChangedFile(
                f"{path} has changed since it came in; `vmmr-data status --check` says what to do"
            )
        return decode(data, at_least)
    except UnreadableImage as error:
        raise type(error)(f"cannot read {path}: {error}") from None


def file_suffix(data: bytes) -> str:
    """The suffix that suits these bytes, from their header alone; `.bin` where it is no photo's."""
    try:
        kind = str(_open(data).format)
    except Exception:
        return ".bin"
    return _SUFFIXES.get(kind, f".{kind.lower()}")


def decode(data: bytes, at_least: int | None = None) -> Decoded:
    """Decode a photo. With `at_least`, it may shrink while its shorter side keeps that size."""
    try:
        return _decode(data, at_least)
    except (UnreadableImage, MemoryError):
        raise
    except UnidentifiedImageError as error:
        raise UnreadableImage("not an image" if data else "the file is empty") from error
    except Image.DecompressionBombError as error:
        raise ImageTooLarge(f"more than {MAX_PIXELS // 10**6} megapixels") from error
    except Exception as error:  # the codecs raise many kinds, and all mean a damaged file
        raise UnreadableImage(str(error) or type(error).__name__) from error


def _decode(data: bytes, at_least: int | None) -> Decoded:
    image = _open(data)
    width, height = image.size
    if width * height > MAX_PIXELS:
        raise Image.DecompressionBombError
    if max(width, height) > MAX_SIDE:
        raise ImageTooLarge(f"a side is longer than {MAX_SIDE:,} pixels")
    if image.format in ("JPEG", "MPO") and len(_SCAN.findall(data)) > MAX_SCANS:
        raise ImageTooLarge(f"a JPEG of more than {MAX_SCANS} scans")
    if at_least:
        if image.info.get("progressive") and min(image.size) >= 4 * at_least:
            image = _open(_without_last_bit(data))
        image.draft(None, (at_least, at_least))
    image.load()
    turn = _UPRIGHT.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    image = _to_rgb(image)
    if turn is not None:
        image = image.transpose(turn)
        if image.width != image.height and (image.width > image.height) != (width > height):
            width, height = height, width
    return Decoded(image, width, height)


def _without_last_bit(jpeg: bytes) -> bytes:
    """Empty the closing scan of a progressive JPEG, if it only adds a last bit to the fine detail.

    It is the slowest scan, and at a quarter of the size changes about 1 in 255. Its header stays,
    or libjpeg would smooth the blocks. A file that lacks its end is left to fail.
    """
    header = _LAST_BIT_SCAN.match(jpeg, max(jpeg.rfind(_START_OF_SCAN), 0))
    return jpeg[: header.end()] + _END_OF_IMAGE if header and jpeg.endswith(_END_OF_IMAGE) else jpeg


def _open(data: bytes) -> Image.Image:
    if data[4:8] == b"ftyp":
        return Image.open(io.BytesIO(data), formats=("AVIF", _heif()))
    return Image.open(io.BytesIO(data), formats=_FORMATS)


@cache
def _heif() -> str:
    import pi_heif

    pi_heif.register_heif_opener()
    return "HEIF"


def _to_rgb(image: Image.Image) -> Image.Image:
    profile = image.info.get("icc_profile")
    if image.mode.startswith("I"):  # 16-bit grey, which `convert` would clip
        image = image.convert("I").point(lambda value: value / 256).convert("L")
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white, image.convert("RGBA")).convert("RGB")
    if profile and image.mode in ("RGB", "CMYK") and (convert := _to_srgb(profile, image.mode)):
        return convert(image)
    return image if image.mode == "RGB" else image.convert("RGB")


@lru_cache(32)
def _to_srgb(profile: bytes, mode: str) -> Callable[[Image.Image], Image.Image] | None:
    """None where the embedded profile is damaged; browsers then take the colors for sRGB too."""
    from PIL import ImageCms

    try:
        srgb = ImageCms.createProfile("sRGB")
        shareable = ImageCms.Flags.NOCACHE  # between threads
        return ImageCms.buildTransform(
            io.BytesIO(profile), srgb, mode, "RGB", flags=shareable
        ).apply
    except ImageCms.PyCMSError:
        return None
