"""Which outside photos show one car, and which show a car that a model learnt from."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from pyarrow import compute

from vmmr_data.core.groups import connected_groups
from vmmr_data.core.progress import log
from vmmr_data.core.workspace import Workspace
from vmmr_data.curation.cleaning.picture_cache import Pair
from vmmr_data.curation.importing.entries import as_text
from vmmr_data.training.evaluation.cases import Case, Cases
from vmmr_data.training.evaluation.copies import hash_files, open_finder
from vmmr_data.training.evaluation.naming import Naming
from vmmr_data.training.evaluation.results import Overlap
from vmmr_data.training.evaluation.seen import Learnt


def find_overlaps(
    workspace: Workspace,
    cases: Cases,
    naming: Naming,
    models: Sequence[Learnt],
    workers: int | None,
) -> list[Overlap]:
    """Also drops unreadable and repeated files, and sets each case's car, size and `seen_by`."""
    hashes = hash_files((case.file for case in cases.kept), workers)
    with open_finder(workspace, workers) as finder:
        sizes = finder.take({sha256: file for file, sha256 in hashes.items()})
        if unreadable := [case.file for case in cases.kept if hashes.get(case.file) not in sizes]:
            more = f" and {len(unreadable) - 1:,} more" if unreadable[1:] else ""
            log.warning("cannot read %s%s", unreadable[0], more)
        cases.leave_out("unreadable", lambda case: hashes.get(case.file) not in sizes)
        known = [_Pictures(workspace, learnt, list(hashes), workers) for learnt in models]
        for pictures in known:
            finder.take(pictures.files)
        crops = {sha256: file for pictures in known for sha256, file in pictures.crops.items()}
        copies = finder.copies_of(sizes, crops)
    _join_cars(cases.kept, hashes, copies)
    same = defaultdict(list)
    for case in cases.kept:
        case.size = sizes[hashes[case.file]]
        same[hashes[case.file]].append(case)
    overlaps = [found for pictures in known for found in pictures.mark(cases.kept, hashes, copies)]
    classes = {sha256: {naming.name(case.labels) for case in own} for sha256, own in same.items()}
    cases.leave_out("under conflicting labels", lambda case: len(classes[hashes[case.file]]) > 1)
    cases.leave_out("repeated", lambda case: same[hashes[case.file]][0] is not case)
    return overlaps


def _join_cars(cases: Sequence[Case], hashes: dict[Path, str], copies: list[Pair]) -> None:
    links = [(("photo", a), ("photo", b)) for a, b in copies]
    for case in cases:
        links.append((("photo", hashes[case.file]), ("car", case.car)))
        if case.vin:
            links.append((("vin", case.vin.upper()), ("car", case.car)))
    groups = connected_groups(links)
    for case in cases:
        case.car = ":".join(groups["car", case.car])


class _Pictures:
    """Those of the cars that one model learnt from, by SHA-256."""

    def __init__(
        self, workspace: Workspace, learnt: Learnt, outside: list[Path], workers: int | None
    ) -> None:
        self._model, images = learnt.model, learnt.images
        self._vins = {photo.vin for photo in learnt.originals if photo.vin}
        self._ids = {photo.sha256: photo.id for photo in learnt.originals}
        self.files = {photo.sha256: workspace.root / photo.path for photo in learnt.originals}
        self.crops = {p.sha256: images[p.id] for p in learnt.originals if p.id in images}
        # Where the catalog lacks the original, the dataset's image stands in.
        stand_ins = {images[id_]: id_ for id_ in learnt.untraced if id_ in images}
        candidates = stand_ins | dict(_images_of_like_size(learnt, outside))
        for file, sha256 in hash_files(candidates, workers).items():
            self._ids.setdefault(sha256, candidates[file])
            if file in stand_ins:
                self.files[sha256] = file

    def mark(
        self, cases: list[Case], hashes: dict[Path, str], copies: list[Pair]
    ) -> Iterator[Overlap]:
        near = {a: self._ids[b] for pair in copies for a, b in (pair, pair[::-1]) if b in self._ids}
        causes = {}
        for case in cases:
            if (sha256 := hashes[case.file]) in self._ids:
                causes[case.file] = "same bytes", self._ids[sha256]
            elif sha256 in near:
                causes[case.file] = "near copy", near[sha256]
            elif case.vin and case.vin.upper() in self._vins:
                causes[case.file] = "same VIN", case.vin
        cars = {case.car: as_text(case.file) for case in cases if case.file in causes}
        for case in cases:
            if case.car in cars:
                case.seen_by |= {self._model}
                cause = causes.get(case.file, ("same car", cars[case.car]))
                yield Overlap(as_text(case.file), self._model, *cause)


def _images_of_like_size(learnt: Learnt, outside: list[Path]) -> Iterator[tuple[Path, str]]:
    """The training images, augmented ones too, that could be outside files byte for byte."""
    if not learnt.dataset:
        return
    sizes = {file.stat().st_size for file in outside}
    shown = learnt.dataset.manifest.select(["path", "photo_id", "split"])
    for row in shown.filter(compute.field("split") != "test").to_pylist():
        with suppress(OSError):
            if (file := learnt.dataset.folder / row["path"]).stat().st_size in sizes:
                yield file, row["photo_id"]
