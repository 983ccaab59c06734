"""The files that several published sets have in common."""

from pathlib import Path
from typing import Any

from vmmr_data.core.errors import VmmrError
from vmmr_data.core.files import is_litter
from vmmr_data.core.images import PHOTO_SUFFIXES


def read_mat(path: Path) -> dict[str, Any]:
    """A MATLAB file's variables, with cells and structs as arrays of their published shape."""
    from scipy.io import loadmat

    try:
        return dict(loadmat(path))
    except Exception as error:  # SciPy raises many kinds, and all mean a damaged file
        raise VmmrError(f"{path} cannot be read as a MATLAB file: {error}") from error


def cell(value: Any) -> Any:
    """The text or number in one cell or field; None where it is empty."""
    while hasattr(value, "flat"):
        if not value.size:
            return None
        value = value.item(0)
    return value.strip() if isinstance(value, str) else value


def photos_in(folder: Path, pattern: str = "*") -> list[Path]:
    """By suffix alone: a published set holds no oddly named photos."""
    return sorted(
        file
        for file in folder.glob(pattern)
        if file.suffix.lower() in PHOTO_SUFFIXES and not is_litter(file.name)
    )
