import pytest
from samples import drawn_car

import vmmr_data

OCTAVIA = {"make": "Škoda", "model": "Octavia", "year": 2016}


def splits_of(manifest):
    assert manifest.groupby("listing")["split"].nunique().max() == 1
    return manifest.groupby("listing")["split"].first().to_dict()


def test_every_class_is_split_70_20_10_by_car(stocked, balance):
    manifest = balance(target=0)
    splits_of(manifest)
    cars = manifest.groupby(["class", "split"])["listing"].nunique().unstack()
    assert cars[["train", "val", "test"]].to_dict("split")["data"] == [
        [2, 1, 1],
        [7, 2, 1],
        [14, 4, 2],
    ]
    assert balance.summary.dropped == {"audi_a4": "2 cars; a class needs 3"}


@pytest.mark.parametrize("seed", range(4))
def test_listings_of_one_car_stay_together(lot, balance, seed):
    for car in range(6):
        for advert in "ab":
            vin = f"TMBJJ7NE0G000000{car}"
            lot.add(f"vin{car}{advert}", drawn_car(f"{car}{advert}"), vin=vin, **OCTAVIA)
            listing = f"repost{car}{advert}"
            lot.add(listing, drawn_car(listing), **OCTAVIA)
            lot.add(f"{listing}2", drawn_car(car).reduce(1 + (advert == "b")), listing=listing)
    lot.bring_in_drawings()
    splits = splits_of(balance(seed=seed, target=0))
    assert len(splits) == 24
    assert all(splits[name] == splits[name[:-1] + "a"] for name in splits)


def test_no_listing_changes_split_when_cars_are_added(stocked, balance):
    before = splits_of(balance(target=0))
    stocked.add_cars("Škoda", "Octavia", 10, first=20)
    stocked.add_cars("Kia", "Rio", 6, first=4)
    stocked.bring_in_drawings()
    after = splits_of(balance())
    assert len(after) == len(before) + 16
    assert before.items() <= after.items()


def test_a_repost_that_joins_a_training_and_a_test_car_removes_the_leak(stocked, balance):
    before = splits_of(balance(target=0))
    tested, trained = (
        next(name for name in before if before[name] == split and name.startswith("Octavia"))
        for split in ("test", "train")
    )
    stocked.add("repost", drawn_car(f"{tested}-0").reduce(2), listing=trained)
    stocked.bring_in_drawings()
    after = splits_of(balance())
    assert after == {name: split for name, split in before.items() if name != trained}
    assert "Removed a leak: 2 photos" in str(balance.summary)
    assert splits_of(balance()) == after


def test_a_conflict_keeps_a_photo_only_from_the_classes_that_it_touches(stocked, balance):
    stocked.add("repost", drawn_car("Octavia0-0").reduce(2), **{**OCTAVIA, "year": 2017})
    stocked.bring_in_drawings()
    photo = stocked.photos()["Octavia0-0"]["id"]
    by_model = balance("models", by="model", target=0).set_index("photo_id")
    assert by_model["year"].isna().to_dict()[photo]
    assert photo not in set(balance("years", by="year", target=0)["photo_id"])
    assert balance.summary.left_out["under conflicting labels"] == 1


def test_a_benchmarks_split_is_kept_and_its_overlaps_are_reported(lot, balance):
    for model in ("Alpha", "Beta"):
        lot.add_cars("Kia", model, 9, photos=1, split="train")
        lot.add_cars("Kia", model, 3, photos=1, first=9, split="test")
    lot.add("overlap", drawn_car("Alpha0-0"), make="Kia", model="Alpha", split="test")
    given = {photo["id"]: photo["split"] for photo in lot.bring_in(as_is=True).values()}
    manifest = balance(target=0)
    assert (
        dict(zip(manifest["photo_id"], manifest["split"].replace("val", "train"), strict=True))
        == given
    )
    assert (manifest["split"] == "val").sum() == 4
    assert balance.summary.overlaps == 1


def test_too_few_cars_give_the_cause_and_a_way_out(lot, balance):
    lot.add_cars("Kia", "Rio", 2)
    lot.bring_in_drawings()
    with pytest.raises(vmmr_data.VmmrError, match=r"kia_rio: 2 cars; a class needs 3.*--by make"):
        balance()
    assert not lot.workspace.dataset("cars").exists()
