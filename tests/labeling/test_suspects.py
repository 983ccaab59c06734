import json

import numpy as np
import pytest
from samples import read_rows

import vmmr_data
from vmmr_data.labeling.options import LabelOptions
from vmmr_data.labeling.out_of_fold import Labelled
from vmmr_data.labeling.stage import label


def made_up(truth, given, cars, photos=2):
    """Each car has a look of its own, stronger than its model's. The names mean nothing."""
    chance = np.random.default_rng(0)
    models, own, names = (chance.normal(size=(n, 256)) for n in (9, max(cars) + 1, 9))
    names += 2  # like SigLIP's, they have much in common
    features = np.repeat(models[truth] + 1.5 * own[cars], photos, axis=0)
    features += chance.normal(size=features.shape) / 4
    features, names = (
        np.float32(x / np.linalg.norm(x, axis=1)[:, None]) for x in (features, names)
    )
    sizes = np.full(len(truth), photos)
    return Labelled(features, sizes, np.array(cars), np.array(given), names, np.arange(9) // 3)


def test_a_reposted_car_cannot_vouch_for_its_own_wrong_label():
    truth = [*np.arange(80) % 8, 0, 0, 0]
    listings, _ = made_up(truth, [*truth[:80], 5, 5, 5], [*range(80), 80, 80, 80]).doubts()
    assert list(np.flatnonzero(listings.odds > 0)) == [80, 81, 82]
    assert list(listings.suggested[80:]) == [0, 0, 0]


def test_a_model_with_one_car_is_not_suspect_for_looking_like_no_other():
    truth = [*np.arange(80) % 8, 8]
    listings, photos = made_up(truth, truth, range(81)).doubts()
    assert max(listings.odds.max(), photos.odds.max()) < -2.2


@pytest.mark.parametrize("cars", [[0, 1], [0, 0]])
def test_two_listings_are_enough_to_run(cars):
    listings, _ = made_up([0, 1], [0, 1], cars).doubts()
    assert set(listings.suggested) <= set(range(3, 9))
    assert not np.isnan(listings.odds).any()


def test_wrong_listings_and_photos_are_queued_and_left_to_a_person(lot, real_data):
    rows = read_rows(real_data / "stanford" / "labels.csv")
    jeeps, beetles = (
        [real_data / "stanford" / row["path"] for row in rows if row["model"] == model]
        for model in ("Wrangler SUV", "Beetle Hatchback")
    )
    jeep, beetle = {"make": "Jeep", "model": "Wrangler"}, {"make": "Volkswagen", "model": "Beetle"}
    for number in range(5):
        lot.add(f"jeep{number}", jeeps[number], **jeep, listing=f"jeep{min(number, 2)}")
        lot.add(f"beetle{number}", beetles[number], **beetle)
    lot.add("stray", beetles[5], **jeep, listing="jeep2")
    lot.add("wrong", jeeps[5], **beetle)
    lot.add("lone", jeeps[6], make="Ferrari", model="California")
    photos = lot.bring_in(as_is=True)

    def suspects(options):
        label(lot.workspace, options)
        with lot.workspace.catalog() as catalog:
            found = catalog.execute("SELECT subject, value FROM decisions WHERE field = 'suspect'")
            return {subject: json.loads(value) for subject, value in found}

    assert suspects(LabelOptions()) == {}
    others = {photos["stray"]["id"]: beetle, photos["lone"]["listing"]: jeep}
    assert suspects(LabelOptions(suspects=True)) == {photos["wrong"]["listing"]: jeep, **others}
    assert lot.photos()["wrong"]["make"] == "Volkswagen"
    vmmr_data.correct(lot.workspace, photos["wrong"]["listing"], make="Volkswagen")
    assert suspects(LabelOptions(suspects=True)) == others
