import os

import pytest
from PIL import Image
from samples import Lot, drawn_car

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


@pytest.mark.parametrize("prefix", ["", "renamed-"])
def test_next_months_table_under_another_name_moves_no_photo(stocked, balance, prefix):
    before = balance(target=0).set_index("photo_id")
    stocked.add_cars("Škoda", "Octavia", 7, first=20)
    for row in stocked.rows.values():
        row["listing"] = prefix + row["listing"]
    ids = [photo["id"] for photo in stocked.bring_in(table="february.csv").values()]
    vmmr_data.correct(stocked.workspace, ids, view="exterior")
    after = balance().set_index("photo_id").loc[before.index]
    assert after["split"].equals(before["split"])
    assert after["listing"].equals(prefix + before["listing"])
    if not prefix:
        assert (
            vmmr_data.plan_forget(stocked.workspace, str(stocked.folder / "photos.csv")).photos
            == 72
        )


def test_one_listing_id_in_two_tables_is_one_car_if_make_and_model_agree(
    stocked, balance, tmp_path
):
    later = Lot(tmp_path / "later", stocked.workspace)
    for car in range(20):
        later.add(f"more{car}", drawn_car(car), listing=f"Octavia{car}", **OCTAVIA)
    later.add("other", drawn_car(99), listing="Rio0", **OCTAVIA)
    later.bring_in_drawings()
    cars = balance(target=0).groupby("listing")["car"].first()
    assert all(cars[f"Octavia{car} (2)"] == f"Octavia{car}" for car in range(20))
    assert cars["Rio0 (2)"] != cars["Rio0"]


def test_a_test_source_stays_held_out_when_a_table_relabels_it(stocked, balance, tmp_path):
    street = Lot(tmp_path / "2016 Skoda Octavia", stocked.workspace)
    street.add_cars("Škoda", "Octavia", 2, first=100)
    vmmr_data.import_photos(stocked.workspace, street.folder)
    vmmr_data.correct(stocked.workspace, street.folder.name, view="exterior")
    before = balance(test_source=str(street.folder), target=0)
    street.bring_in()
    for manifest in (before, balance()):
        assert (manifest["split"] == "test").sum() == 4
        assert manifest["source"].str.contains("2016 Skoda").equals(manifest["split"] == "test")


def test_a_benchmark_stays_as_it_is_when_imported_again(lot):
    lot.add("blank", Image.new("RGB", (200, 200)))
    lot.bring_in(as_is=True)
    vmmr_data.import_photos(lot.workspace, lot.folder / "photos.csv")
    assert vmmr_data.clean(lot.workspace).kept == 1


def test_a_raw_file_that_was_cut_short_is_left_out_until_import_restores_it(stocked, balance):
    whole = len(balance("whole", target=0))
    os.truncate(stocked.workspace.root / stocked.photos()["Octavia0-0"]["path"], 3000)
    assert len(balance("short", target=0)) == whole - 1
    stocked.bring_in()
    assert len(balance("restored", target=0)) == whole
