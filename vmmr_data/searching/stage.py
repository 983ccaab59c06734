"""`search`: the tracks in videos that fit a description."""

import os
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from vmmr_data.core.caches import dropping_damaged
from vmmr_data.core.errors import VmmrError
from vmmr_data.core.files import digest, slug
from vmmr_data.core.progress import log
from vmmr_data.core.settings import require
from vmmr_data.core.workspace import PathLike, Workspace
from vmmr_data.searching.findings import Finding, Reader, most_confident
from vmmr_data.searching.index import Index
from vmmr_data.searching.library import Library
from vmmr_data.searching.matching import Matcher
from vmmr_data.searching.options import SearchOptions
from vmmr_data.searching.page import write_results
from vmmr_data.searching.query import query
from vmmr_data.searching.results import Match, SearchedVideo, SearchResults, described
from vmmr_data.searching.scoring.metrics import video_metrics
from vmmr_data.searching.scoring.trials import annotations_by_video
from vmmr_data.searching.video.sources import Source, VideoError, find_sources, readable
from vmmr_data.searching.voting import Voter
from vmmr_data.training.model import DESCRIPTION, load_model


def search(
    workspace: PathLike,
    name: str,
    text: str,
    videos: PathLike | Iterable[PathLike],
    options: SearchOptions | None = None,
    *,
    out: PathLike | None = None,
    annotations: PathLike | None = None,
    target_ids: Collection[str | int] = (),
    on_live_match: Callable[[Match], None] | None = None,
) -> SearchResults:
    """Find the vehicles that `text` describes, with the model `name`. A color needs no model.

    `videos` are files, folders and streams. One that cannot be read gets an `error`, and the
    others are still searched. With `annotations`, the results hold the video metrics.
    """
    workspace, text, ids = Workspace(workspace), readable(text), [str(id_) for id_ in target_ids]
    options = options or workspace.options(SearchOptions)
    targets = query(text, workspace.names).targets
    folder = workspace.model(name)
    voter = Voter(folder, options) if (folder / DESCRIPTION).is_file() else None
    matcher = Matcher(targets, name, load_model(folder).classes if voter else None, workspace.names)
    sources = find_sources([videos] if isinstance(videos, str | os.PathLike) else videos)
    require(
        not (options.annotate and any(source.address for source in sources)),
        "only a file can be annotated, since a stream is not kept",
    )
    require(annotations is not None or not ids, "a target's id needs annotations")
    truths = {}
    if annotations is not None:
        truths = annotations_by_video(Path(annotations).expanduser(), sources, ids, workspace.names)
    if out is None:
        unique = digest(name, targets, *(source.file or source.name for source in sources))[:6]
        out = workspace.root / "searches" / f"{slug(described(targets[0]))}-{unique}"
    out = Path(out).expanduser().absolute()
    require(not out.is_file(), f"{out} is a file; the results need a folder")
    out.parent.mkdir(parents=True, exist_ok=True)

    reader = Reader(matcher, voter.version if voter else None, options.min_confidence)
    indexes = workspace.cache / "search"
    with (
        dropping_damaged(indexes, "*.sqlite"),
        closing(Library(indexes, options, voter)) as library,
    ):
        findings, searched = _find(sources, library, reader, on_live_match)
        trials = [reader.trial(f, truths[f.source], targets, ids) for f in findings if truths]
        shown = most_confident(findings, options.limit)
        matches = [m for f in findings for m in reader.matches(f, shown[f.source], out)]
        for finding in findings if options.annotate else ():
            annotated = reader.annotate(finding, out, findings)
            searched[finding.source] = replace(finding.video, annotated=annotated)
    total = sum(len(finding.matched) for finding in findings)
    notes = [*matcher.notes, *reader.notes(findings)]
    if total > len(matches):
        notes.append(f"only the {len(matches):,} most confident matches are listed; see --limit")
    results = SearchResults(
        text,
        targets,
        matches,
        total,
        list(searched.values()),
        notes,
        video_metrics(trials) if trials else None,
        any(finding.interrupted for finding in findings),
        out / "matches.html",
        out / "matches.json",
        trials,
    )
    write_results(results)
    for note in notes:
        log.warning("%s", note)
    return results


def _find(
    sources: Sequence[Source],
    library: Library,
    reader: Reader,
    on_live_match: Callable[[Match], None] | None,
) -> tuple[list[Finding], dict[Source, SearchedVideo]]:
    def announce(source: Source, index: Index, first_track: int) -> None:
        for match in reader.new_matches(source, index, first_track):
            log.info("Found: %s", match)
            if on_live_match:
                on_live_match(match)

    findings, searched = [], {}
    for source in sources:
        try:
            finding = reader.find(source, *library.indexed(source, partial(announce, source)))
        except VideoError as error:
            searched[source] = SearchedVideo(source.name, str(error))
            continue
        findings.append(finding)
        searched[source] = finding.video
        if finding.interrupted:
            break
    if not findings:
        raise VmmrError(searched[sources[0]].error)
    return findings, searched
