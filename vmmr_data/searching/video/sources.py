"""What the user named: files, the videos under folders, and streams."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from vmmr_data.core.errors import UsageError, VmmrError
from vmmr_data.core.files import digest, is_litter
from vmmr_data.core.workspace import PathLike

ANNOTATED = ".annotated.mp4"

_SCHEMES = ("http", "https", "rtsp", "rtsps", "rtmp", "rtmps", "tcp", "udp")
_SUFFIXES = frozenset({
    ".264", ".265", ".3gp", ".asf", ".avi", ".dav", ".flv", ".h264", ".h265", ".hevc", ".m2ts",
    ".m4v", ".mjpeg", ".mjpg", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".mxf", ".ogv",
    ".ts", ".vob", ".webm", ".wmv",
})  # fmt: skip
_SAMPLES, _SAMPLE_BYTES = 8, 2**14


class VideoError(VmmrError):
    """One video cannot be read; the others are still searched."""


@dataclass(frozen=True)
class Source:
    name: str  # as it was given, less an address's password and query
    file: Path | None = None
    address: str | None = None


def find_sources(videos: Iterable[PathLike]) -> list[Source]:
    """In the order given, each once."""
    sources: dict[object, Source] = {}
    for video in videos:
        for source in _sources(os.fspath(video)):
            sources.setdefault(source.address or source.file, source)
    if not sources:
        raise UsageError("name a video, a folder of videos or a stream's address")
    return list(sources.values())


def fingerprint(file: Path) -> str:
    """Follows a file that is moved or renamed, and costs the same at any size. Recorders
    overwrite files in place, so the time of the last change counts too."""
    about = file.stat()
    samples = hashlib.sha256()
    with file.open("rb") as opened:
        for part in range(_SAMPLES):
            opened.seek(about.st_size * part // _SAMPLES)
            samples.update(opened.read(_SAMPLE_BYTES))
    return digest(about.st_size, about.st_mtime_ns, samples.hexdigest())


def readable(text: str) -> str:
    """A file name or an argument may hold bytes that are no text."""
    return text.encode(errors="replace").decode()


def _sources(video: str) -> list[Source]:
    if address := re.fullmatch(r"([a-z][a-z0-9+]+)://(?:.*@)?([^?#]*).*", video, re.I | re.S):
        scheme = address[1].lower()
        if scheme not in _SCHEMES:
            raise UsageError(f"a stream's address starts with one of {', '.join(_SCHEMES)}")
        return [Source(f"{scheme}://{address[2]}", address=scheme + video[len(scheme) :])]
    path = Path(video).expanduser()
    if path.is_file():
        return [_file_source(video, path)]
    if not (video and path.is_dir()):
        raise VmmrError(f"there is no video file or folder at '{video}'")
    if not (files := sorted(_videos_under(path))):
        raise VmmrError(f"the folder {video} holds no videos")
    return [_file_source(str(file), file) for file in files]


def _file_source(name: str, path: Path) -> Source:
    return Source(readable(name), path.resolve())


def _videos_under(root: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise error  # a folder passed over in silence would read as "no match there"

    seen = {root.resolve()}
    for folder, folders, files in os.walk(root, onerror=refuse, followlinks=True):
        real = {Path(folder, name).resolve(): name for name in folders if not is_litter(name)}
        folders[:] = sorted(name for path, name in real.items() if path not in seen)
        seen.update(real)
        for path in (Path(folder, name) for name in files if not is_litter(name)):
            is_video = path.suffix.lower() in _SUFFIXES and not path.name.endswith(ANNOTATED)
            if is_video and path.is_file():
                yield path
