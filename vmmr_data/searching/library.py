"""Opens a video's index, after making what it lacks. Heavy libraries load only for that."""

import hashlib
import tempfile
from collections.abc import Callable
from contextlib import closing
from functools import cache, partial
from importlib.resources import files
from pathlib import Path

from vmmr_data.core.files import digest
from vmmr_data.searching.index import VERSION, Index, is_whole
from vmmr_data.searching.options import SearchOptions
from vmmr_data.searching.video.sources import Source, VideoError, fingerprint
from vmmr_data.searching.voting import Voter


@cache
def _code_version() -> str:
    """The color reader is named by its file, since importing it would slow every later query."""
    layer = files("vmmr_data.labeling").joinpath("colors.safetensors").read_bytes()
    return digest(VERSION, hashlib.sha256(layer).hexdigest())


class Library:
    def __init__(self, folder: Path, options: SearchOptions, voter: Voter | None) -> None:
        self._folder, self._options, self._voter = folder, options, voter
        self._streams: tempfile.TemporaryDirectory[str] | None = None

    def close(self) -> None:
        if self._streams:
            self._streams.cleanup()

    def indexed(
        self, source: Source, on_live_tracks: Callable[[Index, int], None]
    ) -> tuple[Path, bool]:
        """The index's file, and whether the video was indexed before."""
        if source.file:
            path, was_indexed = self._of_file(source, source.file)
        else:
            path, was_indexed = self._of_stream(source, on_live_tracks), False
        if self._voter:
            with closing(Index(path)) as index:
                self._voter.vote(index)
        return path, was_indexed

    def _of_file(self, source: Source, file: Path) -> tuple[Path, bool]:
        own = self._options
        settings = float(own.detect_rate), own.detect_size, own.min_size, own.detector
        try:
            content = fingerprint(file)
        except OSError as error:  # a recorder deletes its oldest files while a folder is searched
            raise VideoError(f"cannot open {source.name}: {error.strerror}") from None
        path = self._folder / f"{digest(_code_version(), content, *settings)}.sqlite"
        if is_whole(path):
            return path, True
        from filelock import FileLock

        from vmmr_data.searching.indexing import index_video

        with FileLock(path.with_suffix(".lock")):  # a second search waits, and finds it done
            if not is_whole(path):
                unfinished = path.with_suffix(".part")
                unfinished.unlink(missing_ok=True)
                try:
                    with closing(Index(unfinished)) as index:
                        index_video(source, index, own)
                    unfinished.replace(path)
                finally:
                    unfinished.unlink(missing_ok=True)
        return path, False

    def _of_stream(self, source: Source, on_live_tracks: Callable[[Index, int], None]) -> Path:
        from vmmr_data.searching.indexing import index_video

        def read_and_tell(index: Index, first_track: int) -> None:
            if self._voter:
                self._voter.vote(index, quietly=True)
            on_live_tracks(index, first_track)

        if self._voter:
            _ = self._voter.recognizer.batch_size  # loads the network before frames are passing
        self._folder.mkdir(parents=True, exist_ok=True)
        self._streams = self._streams or tempfile.TemporaryDirectory(".stream", dir=self._folder)
        path = Path(self._streams.name, f"{digest(source.address)}.sqlite")
        with closing(Index(path)) as index:
            index_video(source, index, self._options, partial(read_and_tell, index))
        return path
