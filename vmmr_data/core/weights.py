"""The one model loader: pretrained files by hub name, or from a folder that the user names."""

import logging
import os
import re
from collections.abc import Sequence
from pathlib import Path

from vmmr_data.core.errors import VmmrError
from vmmr_data.core.files import file_sha256
from vmmr_data.core.progress import log

MODELS_VARIABLE = "VMMR_MODELS"


def model_folder(name: str, files: Sequence[str]) -> Path:
    """The folder that holds `files` of a model. The hub is asked only for what is not here."""
    local = _local_folder(name)
    if local is None and Path(name).is_absolute():
        raise VmmrError(
            f"no model folder at {name}; put it there, or in DIR and set {MODELS_VARIABLE}=DIR"
        )
    if local is None:
        return _hub_folder(name, files)
    if missing := [file for file in files if not (local / file).is_file()]:
        raise VmmrError(f"the model folder {local} lacks {', '.join(missing)}")
    return local


def weights_checksum(file: Path) -> str:
    """Its SHA-256, under which the hub's cache has stored it already."""
    # The first link only: it may lead on to a store whose names are hashes of another kind.
    blob = file.readlink() if file.is_symlink() else file
    if blob.parent.name == "blobs" and re.fullmatch("[0-9a-f]{64}", blob.name):
        return blob.name
    return file_sha256(file)


def compiled_models_folder() -> Path:
    """Shared by all of a user's workspaces, and safe to delete."""
    from platformdirs import user_cache_path

    return user_cache_path("vmmr-data")


def _local_folder(name: str) -> Path | None:
    candidates = [Path(name).expanduser()]
    if root := os.environ.get(MODELS_VARIABLE):
        candidates += [Path(root, name).expanduser(), Path(root, Path(name).name).expanduser()]
    return next((folder for folder in candidates if folder.is_dir()), None)


def _hub_folder(name: str, files: Sequence[str]) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    # Its notices on retries would bury the one line that says what to do.
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        cached = [try_to_load_from_cache(name, file) for file in files]
        if all(isinstance(path, str) for path in cached):
            return Path(str(cached[0])).parent
        first = Path(hf_hub_download(name, files[0]))
        log.info("Downloading %s, once", name)
        for file in files[1:]:
            hf_hub_download(name, file, revision=first.parent.name)
    except Exception as error:  # the hub client passes on those of its HTTP library too
        raise VmmrError(
            f"cannot download the model {name} ({type(error).__name__}); put its "
            f"{', '.join(files)} in DIR/{Path(name).name} and set {MODELS_VARIABLE}=DIR"
        ) from error
    return first.parent
