"""Queues the listings and photos whose make or model is probably wrong. Nothing is relabelled."""

import json
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import expit

from vmmr_data.core.boxes import Box, with_margin
from vmmr_data.core.catalog import Catalog
from vmmr_data.core.decisions import Decision, Scope
from vmmr_data.core.workspace import Workspace
from vmmr_data.curation.cleaning.backbones import Floats
from vmmr_data.curation.cleaning.picture_cache import open_cache
from vmmr_data.labeling.groups import Groups, Photo, replace_guesses
from vmmr_data.labeling.options import LabelOptions
from vmmr_data.labeling.out_of_fold import Doubts, Labelled
from vmmr_data.labeling.summary import SuspectSummary
from vmmr_data.training.features import cached_features, cached_texts
from vmmr_data.training.options import TrainOptions
from vmmr_data.training.recipes import SIGLIP

_MARGIN = 0.1
# Probabilities of being wrong. One photo says less against its listing than against its label.
_LISTING_DOUBT, _PHOTO_DOUBT = 0.1, 0.8

Name = tuple[str | None, str | None]


def find_suspects(
    workspace: Workspace, catalog: Catalog, photos: Sequence[Photo], options: LabelOptions
) -> SuspectSummary:
    groups = Groups(catalog, (photo for photo in photos if photo.make and photo.model), _name)
    names = sorted({_name(members[0]) for members in groups.members})
    guesses, judged = [], 0
    if len(names) > 1:
        labelled = read_labelled(workspace, catalog, groups, names, options)
        of_groups, of_photos = labelled.doubts()
        judged = int(np.isfinite(of_photos.odds).sum())
        guesses = list(_guesses(groups, names, of_groups, of_photos, _vouched_for(catalog)))
    replace_guesses(catalog, ["suspect"], guesses)
    listings = sum(guess.scope == "listing" for guess in guesses)
    return SuspectSummary(judged, listings, len(guesses) - listings)


def read_labelled(
    workspace: Workspace,
    catalog: Catalog,
    groups: Groups,
    names: Sequence[Name],
    options: LabelOptions,
) -> Labelled:
    hardware = TrainOptions(device=options.device, workers=options.workers)
    files = [workspace.root / photo.path for photo in groups.photos]
    boxes = _frames(workspace, catalog, groups.photos)
    features = cached_features(workspace, files, SIGLIP, hardware, boxes)
    numbers = {name: number for number, name in enumerate(names)}
    classes = np.array([numbers[_name(members[0])] for members in groups.members])
    texts = name_vectors(workspace, names, hardware)
    makes = np.unique([str(make) for make, _ in names], return_inverse=True)[1]
    return Labelled(features, groups.sizes, groups.cars, classes, texts, makes)


def name_vectors(workspace: Workspace, names: Sequence[Name], options: TrainOptions) -> Floats:
    prompts = [f"a photo of a {make} {model}." for make, model in names]
    return cached_texts(workspace, prompts, SIGLIP, options)


def _name(photo: Photo) -> Name:
    return photo.make, photo.model


def _frames(workspace: Workspace, catalog: Catalog, photos: Sequence[Photo]) -> list[Box | None]:
    """As `balance` frames them: a published benchmark's photos stay whole."""
    whole = set(
        catalog.column("SELECT id FROM listings JOIN sources ON address = source WHERE as_is")
    )
    with open_cache(workspace) as cache:
        sizes = cache.sizes(photo.sha256 for photo in photos)
    return [
        with_margin(box, _MARGIN, sizes[photo.sha256])
        if photo.listing not in whole and (box := photo.box)
        else None
        for photo in photos
    ]


def _vouched_for(catalog: Catalog) -> set[str]:
    """The listings and photos whose make or model a person has set or confirmed."""
    return set(
        catalog.column(
            "SELECT subject FROM decisions WHERE author = 'person' AND field IN ('make', 'model')"
        )
    )


def _guesses(
    groups: Groups, names: Sequence[Name], of_groups: Doubts, of_photos: Doubts, vouched: set[str]
) -> Iterator[Decision]:
    def guess(scope: Scope, subject: str, doubts: Doubts, row: int) -> Decision:
        value = json.dumps(dict(zip(("make", "model"), names[doubts.suggested[row]], strict=True)))
        score = float(expit(round(float(doubts.odds[row]), 2)))
        return Decision(scope, subject, "suspect", "model", value, "suspect", score)

    row = 0
    for group, members in enumerate(groups.members):
        if members[0].listing in vouched:
            pass
        elif expit(of_groups.odds[group]) > _LISTING_DOUBT:
            for scope, subject in groups.subjects(group):
                if subject not in vouched:
                    yield guess(scope, subject, of_groups, group)
        else:
            for own, photo in enumerate(members, row):
                if photo.id not in vouched and expit(of_photos.odds[own]) > _PHOTO_DOUBT:
                    yield guess("photo", photo.id, of_photos, own)
        row += len(members)
