"""Sets a search's tracks beside a video's annotations."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path, PureWindowsPath

from vmmr_data.core.errors import VmmrError
from vmmr_data.core.names import Names
from vmmr_data.searching.index import Index
from vmmr_data.searching.matching import same
from vmmr_data.searching.query import Target
from vmmr_data.searching.results import Labels
from vmmr_data.searching.scoring.annotations import Annotation, plain_id, read_annotations
from vmmr_data.searching.scoring.metrics import Corners, Trial, area, overlap
from vmmr_data.searching.video.sources import Source

_SAME_VEHICLE = 0.5


def annotations_by_video(
    path: Path, sources: Sequence[Source], target_ids: Collection[str], names: Names
) -> dict[Source, list[Annotation]]:
    """From one file, with a `video` column if it serves several, or a folder with one for each."""
    if any(source.address for source in sources):
        raise VmmrError("annotations score files, not streams")
    stems = {source: Path(source.name).stem for source in sources}
    if twice := next((stem for stem, n in Counter(stems.values()).items() if n > 1), None):
        raise VmmrError(f"two videos are named {twice}, so annotations cannot tell them apart")
    if path.is_dir():
        found = {s: read_annotations(_file_in(path, stem), names) for s, stem in stems.items()}
    else:
        found = _divided(path, read_annotations(path, names), stems)
    ids = {each.id for annotations in found.values() for each in annotations}
    if lacking := [id_ for id_ in target_ids if plain_id(id_) not in ids]:
        raise VmmrError(f"{path} has no vehicle with the id {lacking[0]}")
    return found


def _file_in(folder: Path, stem: str) -> Path:
    files = [folder / f"{stem}.txt", folder / f"{stem}.csv", folder / stem / "gt" / "gt.txt"]
    if file := next((file for file in files if file.is_file()), None):
        return file
    raise VmmrError(f"{folder} holds neither {stem}.txt, {stem}.csv nor {stem}/gt/gt.txt")


def _divided(
    path: Path, annotations: list[Annotation], stems: Mapping[Source, str]
) -> dict[Source, list[Annotation]]:
    by_name = defaultdict(list)
    for each in annotations:
        by_name[PureWindowsPath(each.video or "").name.casefold()].append(each)
    if set(by_name) <= {""} and len(stems) == 1:
        return dict.fromkeys(stems, annotations)
    if "" in by_name:
        raise VmmrError(f"{path} needs the video's name on every line, in a `video` column")
    found = {
        source: by_name.get(Path(source.name).name.casefold()) or by_name.get(stem.casefold(), [])
        for source, stem in stems.items()
    }
    if annotations and not any(found.values()):
        raise VmmrError(f"{path} names none of these videos, only such as {annotations[0].video}")
    return found


def trial(
    name: str,
    index: Index,
    matched: Collection[int],
    labels: Mapping[int, Labels],
    annotations: Sequence[Annotation],
    asked: Sequence[Target],
    target_ids: Collection[str],
) -> Trial:
    """The targets are those with `target_ids`, or else all whose labels fit what was `asked`."""
    about, ids = index.about(), set(map(plain_id, target_ids))
    if (last := max((each.frame for each in annotations), default=0)) > about["frames"]:
        raise VmmrError(f"frame {last:,} is annotated, but {name} has {about['frames']:,}")
    vehicles, doubtful = _vehicles(name, annotations, about["size"])
    truths = _true_labels(annotations)
    fitting = {id_ for id_ in vehicles if any(_fits(truths[id_], target) for target in asked)}
    chosen = [id_ for id_ in vehicles if id_ in (ids or fitting)]
    labelled = [id_ for id_ in chosen if any(truths[id_].values())]
    ignored = defaultdict(list)
    for each, box in doubtful:  # but to find another vehicle is wrong, even where it is hidden
        if each.id in chosen or each.id not in vehicles:
            ignored[each.frame].append(box)
    tracked = defaultdict[int, dict[int, Corners]](dict)
    for track in labels if labelled else matched:
        for frame, _, box in index.path(track).tolist():
            tracked[frame][track] = box.tolist()
    return Trial(
        about["frames"],
        tuple(about["size"]),
        [vehicles[id_] for id_ in chosen],
        {frame: [box for t, box in own.items() if t in matched] for frame, own in tracked.items()},
        ignored,
        fitting.issuperset(labelled) if labelled else None,
        [_is_exact(truths[id_], vehicles[id_], tracked, labels) for id_ in labelled],
    )


def _vehicles(
    name: str, annotations: Sequence[Annotation], size: Sequence[int]
) -> tuple[dict[str, dict[int, Corners]], list[tuple[Annotation, Corners]]]:
    vehicles, ignored = (
        defaultdict[str, dict[int, Corners]](dict),
        list[tuple[Annotation, Corners]](),
    )
    for each in annotations:
        # MOT lets a box reach out of the frame.
        box = [min(max(at, 0), side) for at, side in zip(each.box, [*size, *size], strict=True)]
        if each.ignore:
            ignored.append((each, box))
        elif area(box) and vehicles[each.id].setdefault(each.frame, box) != box:
            raise VmmrError(
                f"frame {each.frame} of {name} has two boxes for one vehicle; give each vehicle "
                "an `id` of its own"
            )
    return vehicles, ignored


def _true_labels(annotations: Sequence[Annotation]) -> dict[str, dict[str, str | int | None]]:
    """A vehicle's labels may stand on any one of its lines."""
    truths = defaultdict[str, dict[str, str | int | None]](dict)
    for each in annotations:
        for name in Labels._fields:
            truths[each.id][name] = truths[each.id].get(name) or getattr(each, name)
    return truths


def _fits(truth: Mapping[str, str | int | None], target: Target) -> bool:
    make, model, year, color = truth.values()
    return (
        (not make or same(target.make, str(make)))
        and (not model or same(target.model, str(model)))
        and (not year or not target.years or year in target.years)
        and (not color or not target.colors or color in target.colors)
    )


def _is_exact(
    truth: Mapping[str, str | int | None],
    boxes: Mapping[int, Corners],
    tracked: Mapping[int, Mapping[int, Corners]],
    labels: Mapping[int, Labels],
) -> bool:
    """Judged on the track that follows the vehicle longest, whether it matched or not."""
    followers = Counter(
        track
        for frame, own in boxes.items()
        for track, box in tracked.get(frame, {}).items()
        if overlap(box, own) >= _SAME_VEHICLE
    )
    if not followers:
        return False
    read = labels[followers.most_common(1)[0][0]]._asdict()
    return all(same(str(value), str(read[name])) for name, value in truth.items() if value)
