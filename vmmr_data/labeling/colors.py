"""Takes the kept photos through the passes, and records the colors and the questions."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import msgspec
import numpy as np

from vmmr_data.core.catalog import Catalog
from vmmr_data.core.decisions import Decision
from vmmr_data.core.files import digest
from vmmr_data.core.names import COLORS
from vmmr_data.core.workspace import Workspace
from vmmr_data.curation.cleaning.backbones import Floats
from vmmr_data.labeling.color_reader import head_version, store_layer
from vmmr_data.labeling.groups import Groups, Photo, kept_photos, replace_guesses
from vmmr_data.labeling.options import LabelOptions
from vmmr_data.labeling.paint_cache import paint_vectors
from vmmr_data.labeling.passes import NO_COLOR, Evidence, Verdicts, run_passes
from vmmr_data.labeling.summary import LabelSummary, PassSummary

_FIELDS = ("color", "unsure_color")


def label_colors(
    workspace: Workspace, catalog: Catalog, photos: Sequence[Photo], options: LabelOptions
) -> LabelSummary:
    groups = Groups(catalog, photos, lambda photo: (photo.color, photo.color_source))
    if catalog.note("color state") == _state(photos, groups, options):
        return msgspec.json.decode(catalog.note("color summary") or "", type=LabelSummary)
    summary, guesses, layer = LabelSummary(0, 0, {}, {}, 0, 0, [], 0, 0), [], None
    if photos:
        vectors, read = paint_vectors(workspace, catalog, groups.photos, options.workers)
        boxes = {photo.id: photo.stored_box for photo in kept_photos(catalog)} if read else {}
        photos = [p._replace(stored_box=p.stored_box or boxes.get(p.id)) for p in photos]
        evidence = _evidence(groups, vectors)
        verdicts = run_passes(evidence, options.min_confidence, options.second_pass)
        guesses = list(_guesses(groups, verdicts))
        summary = _summary(groups, evidence, verdicts, options, read)
        layer = verdicts.first_layer if verdicts.seed_gain > 0 else None
    catalog.set_note("color state", "changing")  # or a killed run could pass for the last whole one
    replace_guesses(catalog, _FIELDS, guesses)
    with catalog.transaction():
        store_layer(catalog, layer)
        catalog.set_note("color summary", msgspec.json.encode(replace(summary, read=0)).decode())
        catalog.set_note("color state", _state(photos, groups, options))
    return summary


def _state(photos: Sequence[Photo], groups: Groups, options: LabelOptions) -> str:
    facts = "".join(f"{p.id}{p.sha256}{p.stored_box}{p.color}{p.color_source}" for p in photos)
    rules = head_version(), options.min_confidence, options.second_pass
    return digest(rules, facts, groups.sizes.tolist(), groups.cars.tolist())


def _evidence(groups: Groups, vectors: Floats) -> Evidence:
    firsts = [members[0] for members in groups.members]
    given = [COLORS.index(photo.color) if photo.color else NO_COLOR for photo in firsts]
    said = {p.listing: color for p, color in zip(firsts, given, strict=True) if p.color}
    return Evidence(
        vectors,
        groups.sizes,
        groups.cars,
        np.array(given),
        by_person=np.array([photo.color_source == "person" for photo in firsts]),
        hints=np.array([NO_COLOR if p.color else said.get(p.listing, NO_COLOR) for p in firsts]),
    )


def _guesses(groups: Groups, verdicts: Verdicts) -> Iterator[Decision]:
    for group, (photos, row) in enumerate(zip(groups.members, verdicts.probabilities, strict=True)):
        color, score = COLORS[row.argmax()], round(float(row.max()), 3)
        if number := verdicts.passes[group]:
            for photo in photos:
                yield Decision("photo", photo.id, "color", "model", color, f"pass {number}", score)
        elif verdicts.contradicted[group] or not photos[0].color:
            reason = "contradicts_source" if photos[0].color else "unsure"
            for scope, subject in groups.subjects(group):
                yield Decision(scope, subject, "unsure_color", "model", color, reason, score)


def _summary(
    groups: Groups, evidence: Evidence, verdicts: Verdicts, options: LabelOptions, read: int
) -> LabelSummary:
    sources, colors = Counter[str](), Counter[str]()
    best = verdicts.probabilities.argmax(axis=1)
    for photos, number, guess in zip(groups.members, verdicts.passes, best, strict=True):
        if photos[0].color or number:
            sources[photos[0].color_source or "model"] += len(photos)
            colors[photos[0].color or COLORS[guess]] += len(photos)
    passes = [
        PassSummary(
            number,
            photos=int(groups.sizes[verdicts.passes == number].sum()),
            held_out=trial.seeds,
            held_out_labelled=trial.labelled,
            accuracy=round(trial.right / trial.labelled, 4) if trial.labelled else None,
            dropped=number == 2 and verdicts.second_dropped,
        )
        for number, trial in enumerate(verdicts.trials[: 1 + options.second_pass], 1)
    ]
    return LabelSummary(
        photos=len(groups.photos),
        read=read,
        sources=dict(sources.most_common()),
        colors=dict(colors.most_common()),
        seeds=int((evidence.given != NO_COLOR).sum()),
        seed_gain=verdicts.seed_gain,
        passes=passes,
        unsure=len(groups.photos) - sources.total(),
        contradicted=int(groups.sizes[verdicts.contradicted].sum()),
    )
