"""Reads the answer to a query out of an index."""

import hashlib
import heapq
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vmmr_data.core.files import digest, slug, write_atomic
from vmmr_data.core.progress import counted
from vmmr_data.searching.index import Floats, Index, Votes
from vmmr_data.searching.matching import Matcher
from vmmr_data.searching.query import Target
from vmmr_data.searching.results import Match, SearchedVideo, Sighting
from vmmr_data.searching.scoring.annotations import Annotation
from vmmr_data.searching.scoring.metrics import Trial
from vmmr_data.searching.scoring.trials import trial
from vmmr_data.searching.video.sources import ANNOTATED, Source

_WORTH_A_LOOK = 0.15


@dataclass(frozen=True)
class Finding:
    """One video's answer, before any boxes or pictures are read."""

    source: Source
    index: Path
    video: SearchedVideo
    notes: list[str]
    interrupted: bool
    votes: Votes
    confidences: Floats
    matched: list[int]  # rows of `votes`


@dataclass(frozen=True)
class Reader:
    matcher: Matcher
    model: str | None  # whose votes count
    min_confidence: float

    def find(self, source: Source, path: Path, was_indexed: bool) -> Finding:
        with closing(Index(path)) as index:
            about, votes = index.about(), index.votes(self.model)
        width, height = about["size"]
        video = SearchedVideo(
            source.name,
            width=width,
            height=height,
            vehicles=len(votes.tracks),
            was_indexed=was_indexed,
            **{name: about[name] for name in ("frames", "seconds", "dropped_frames")},
        )
        notes = [f"{source.name}: {note}" for note in about["notes"]]
        return Finding(source, path, video, notes, about["interrupted"], votes, *self._judge(votes))

    def matches(self, finding: Finding, rows: Collection[int], out: Path) -> list[Match]:
        """By time. Their thumbnails are written under `out`."""
        votes, confidences = finding.votes, finding.confidences
        with closing(Index(finding.index)) as index:
            found = [self._match(finding.source, index, votes, confidences, at, out) for at in rows]
        return sorted(found, key=lambda match: (match.start, match.track))

    def new_matches(self, source: Source, index: Index, first_track: int) -> list[Match]:
        votes = index.votes(self.model, first_track)
        confidences, rows = self._judge(votes)
        return [self._match(source, index, votes, confidences, at, None) for at in rows]

    def annotate(self, finding: Finding, out: Path, among: Sequence[Finding]) -> Path:
        from vmmr_data.searching.video.annotating import annotate

        stems = [slug(Path(each.source.name).stem) for each in (finding, *among)]
        twin = f"-{digest(finding.source.file)[:6]}" if stems.count(stems[0]) > 2 else ""
        file, marks = out / f"{stems[0]}{twin}{ANNOTATED}", []
        with closing(Index(finding.index)) as index:
            for at in finding.matched:
                name = self.matcher.labels(finding.votes, at).name
                path = index.path(finding.votes.tracks[at])
                marks.append((f"{name} {finding.confidences[at]:.0%}", path))
        annotate(finding.source, finding.video.frames, marks, file)
        return file

    def trial(
        self,
        finding: Finding,
        annotations: Sequence[Annotation],
        asked: Sequence[Target],
        target_ids: Collection[str],
    ) -> Trial:
        tracks = finding.votes.tracks
        labels = {t: self.matcher.likeliest(finding.votes, at) for at, t in enumerate(tracks)}
        matched = {tracks[at] for at in finding.matched}
        with closing(Index(finding.index)) as index:
            name = finding.source.name
            return trial(name, index, matched, labels, annotations, asked, target_ids)

    def notes(self, findings: Sequence[Finding]) -> Iterator[str]:
        """What a reader of "no match" should know."""
        for finding in findings:
            yield from finding.notes
        illegible = sum(int((finding.votes.shares[:, 0] == 0).sum()) for finding in findings)
        if illegible and self.matcher.needs_model:
            yield f"too small or too hidden to tell the make of: {counted(illegible, 'vehicle')}"
        if any(self.matcher.ignores_years(finding.votes) for finding in findings):
            yield "the model does not tell years apart, so any year matches"
        best = max(finding.confidences.max(initial=0) for finding in findings)
        if _WORTH_A_LOOK <= best < self.min_confidence:
            yield f"the nearest vehicle has a confidence of {best:.2f}; see --min-confidence"

    def _judge(self, votes: Votes) -> tuple[Floats, list[int]]:
        confidences = self.matcher.confidences(votes).round(4).clip(max=1)
        return confidences, np.flatnonzero(confidences >= self.min_confidence).tolist()

    def _match(
        self,
        source: Source,
        index: Index,
        votes: Votes,
        confidences: Floats,
        at: int,
        out: Path | None,
    ) -> Match:
        track, thumbnail = votes.tracks[at], None
        rows = index.path(track)
        corners = zip(*rows["box"].T.tolist(), strict=True)
        boxes = list(map(Sighting, rows["frame"].tolist(), rows["time"].tolist(), corners))
        if out:
            [best] = index.crops(track, 1)
            thumbnail = out / "thumbnails" / f"{hashlib.sha256(best.jpeg).hexdigest()[:16]}.jpg"
            if not thumbnail.exists():
                write_atomic(thumbnail, best.jpeg)
        start, end, confidence = boxes[0].time, boxes[-1].time, round(float(confidences[at]), 4)
        labels = self.matcher.labels(votes, at)
        return Match(source.name, track, start, end, confidence, *labels, thumbnail, boxes)


def most_confident(findings: Sequence[Finding], limit: int) -> dict[Source, list[int]]:
    """Up to `limit` rows in all; 0 for no limit."""
    rows = [(finding, at) for finding in findings for at in finding.matched]
    best = heapq.nlargest(limit or len(rows), rows, key=lambda row: row[0].confidences[row[1]])
    chosen = defaultdict(list)
    for finding, at in best:
        chosen[finding.source].append(at)
    return chosen
