"""Selection and splitting on a real catalog. They read no pixels, so the photos are only rows."""

import tempfile
from collections import defaultdict
from contextlib import contextmanager
from typing import NamedTuple

from hypothesis import given, settings
from hypothesis import strategies as st
from properties.vehicles import NAMES

from vmmr_data import BalanceOptions, Workspace
from vmmr_data.augment.leaks import leave_out_leaks
from vmmr_data.augment.placements import Placements
from vmmr_data.augment.selection import select
from vmmr_data.augment.splits import assign_splits
from vmmr_data.core.files import digest
from vmmr_data.core.intake import Intake, PhotoFacts, StoredPhoto
from vmmr_data.core.statements import Statement

SPLITS = {"train", "val", "test"}
fewer = settings(max_examples=settings().max_examples // 3)  # each example makes a catalog


class Advert(NamedTuple):
    number: int
    model: str
    photos: int
    vin: str | None  # adverts that share one show one car, even under two models
    split: str | None

    @property
    def car(self):
        return self.vin or self.number


def adverts(vins=("A", "B", "C"), splits=()):
    one = st.tuples(
        st.sampled_from(["Rio", "Ceed", "Niro"]),
        st.integers(1, 5),
        st.sampled_from([*[None] * 6, *vins]),
        st.sampled_from([*[None] * 4, *splits]),
    )
    return st.lists(one, min_size=6, max_size=24).map(
        lambda drawn: [Advert(number, *rest) for number, rest in enumerate(drawn)]
    )


options = st.builds(
    BalanceOptions,
    seed=st.integers(0, 9),
    val=st.floats(0.01, 0.45),
    test=st.floats(0.01, 0.45),
    min_photos=st.just(0),
)


@contextmanager
def splitter(options):
    """Gives a function that adds adverts, and returns each photo's advert, class and split."""
    with (
        tempfile.TemporaryDirectory() as folder,
        (workspace := Workspace(folder)).catalog(create=True) as catalog,
    ):
        workspace.names, known = NAMES, {}
        intake = Intake(workspace, catalog)
        intake.add_source("lot", "table")

        def add(advert):
            name, said = str(advert.number), Statement(make="Kia", model=advert.model)
            known[intake.add_listing("lot", name, name, said, advert.vin).id] = advert
            facts = PhotoFacts(split=advert.split)
            ids = [digest(name, number) for number in range(advert.photos)]
            intake.record([StoredPhoto(i, name, i, None, i, i, 1, facts) for i in ids])

        def split(adverts):
            with catalog.transaction():
                for advert in adverts:
                    add(advert)
                catalog.execute("UPDATE photos SET status = 'kept'")
            selection = select(catalog, NAMES, options)
            earlier = Placements(catalog, "cars", options, selection)
            leave_out_leaks(selection, earlier)
            assign_splits(selection, options, earlier)
            earlier.store()
            return {photo.id: (known[photo.listing], photo.split) for photo in selection.photos()}

        yield split


def splits_by(key, placed):
    found = defaultdict(set)
    for advert, split in placed.values():
        found[getattr(advert, key)].add(split)
    return list(found.values())


def check_sound(placed):
    assert all(len(splits) == 1 for splits in splits_by("car", placed))
    assert all(splits == SPLITS for splits in splits_by("model", placed))
    # Only train gives up cars that a source placed.
    assert all(advert.split in (None, "train", split) for advert, split in placed.values())


@fewer
@given(adverts(splits=sorted(SPLITS)), options, st.data())
def test_splits_are_sound_and_ignore_the_order_of_arrival(adverts, options, data):
    with splitter(options) as split, splitter(options) as again:
        check_sound(placed := split(adverts))
        assert again(data.draw(st.permutations(adverts))) == placed
        assert split([]) == placed


@fewer
@given(adverts(vins=()), options, st.integers(0, 24))
def test_new_cars_move_no_photo_and_none_is_lost(adverts, options, old):
    with splitter(options) as split:
        before, after = split(adverts[:old]), split(adverts[old:])
    assert before.items() <= after.items()
    models = [advert.model for advert in adverts]
    assert len(after) == sum(advert.photos for advert in adverts if models.count(advert.model) >= 3)


@fewer
@given(adverts(), options, st.integers(0, 24))
def test_reposts_of_old_cars_leak_nothing(adverts, options, old):
    with splitter(options) as split:
        split(adverts[:old])
        check_sound(split(adverts[old:]))
