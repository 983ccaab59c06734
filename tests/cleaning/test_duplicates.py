import subprocess
import sys

import numpy as np
import pytest
from alterations import ALTERATIONS, repost
from PIL import Image, ImageDraw, ImageOps
from samples import read_rows, reasons

import vmmr_data
from vmmr_data.curation.cleaning.duplicates import fingerprints


def cluster(photo):
    return photo["duplicate_of"] or photo["id"]


@pytest.mark.parametrize("alteration", ALTERATIONS)
def test_altered_copies_join_their_original(lot, exteriors, alteration):
    chance = np.random.default_rng(7)
    for number, file in enumerate(exteriors):
        lot.add(f"original{number}", file)
        lot.add(f"copy{number}", repost(file, alteration, chance))
    photos = lot.clean()
    pairs = [(photos[f"original{n}"], photos[f"copy{n}"]) for n in range(len(exteriors))]
    assert len({cluster(original) for original, _ in pairs}) == len(pairs)
    found = [copy for original, copy in pairs if cluster(original) == cluster(copy)]
    assert len(found) >= len(pairs) - (alteration == "three of these")
    if ALTERATIONS[alteration][1]:
        assert sum(copy["reason"] != "duplicate" for copy in found) <= 1


def test_real_look_alikes_stay_apart_and_real_reposts_join(lot, real_data):
    pairs = read_rows(real_data / "dealers" / "pairs.csv")
    paths = sorted({pair[side] for pair in pairs for side in "ab"})
    for number, path in enumerate(paths):
        lot.add(str(number), real_data / "dealers" / path)
    photos = lot.clean()
    for pair in pairs:
        a, b = (cluster(photos[str(paths.index(pair[side]))]) for side in "ab")
        assert (a == b) == (pair["verdict"] == "same"), pair


def test_another_car_on_the_very_same_backdrop_is_no_copy(lot, exteriors):
    backdrop = Image.open(exteriors[0]).resize((800, 600))
    for number, file in enumerate(exteriors[1:]):
        shot = backdrop.copy()
        shot.paste(Image.open(file).resize((480, 270)), (160, 200))
        lot.add(f"car{number}", shot)
    assert not any(photo["duplicate_of"] for photo in lot.clean().values())


def test_the_best_copy_is_the_largest_without_a_banner(lot, exteriors):
    photo = Image.open(exteriors[1])
    bannered = ImageOps.expand(photo, (0, 0, 0, 90), "darkred")
    ImageDraw.Draw(bannered).text((20, photo.height + 10), "CALL US TODAY", "white", font_size=60)
    for name, copy in {"small": photo.reduce(2), "bannered": bannered, "plain": photo}.items():
        lot.add(name, copy)
    lot.add("twin", lot.folder / "small.jpg")
    photos = lot.clean()
    assert {cluster(photo) for photo in photos.values()} == {photos["plain"]["id"]}
    assert lot.summary.rejected == {"duplicate": 3}


def test_crops_of_crops_do_not_chain_into_one_cluster(lot, exteriors):
    wide = Image.new("RGB", (1600, 450))
    for number, file in enumerate(exteriors[:2]):
        wide.paste(Image.open(file).resize((800, 450)), (800 * number, 0))
    for left in range(0, 801, 50):
        lot.add(str(left), wide.crop((left, 0, left + 800, 450)))
    photos = lot.clean()
    assert cluster(photos["0"]) != cluster(photos["800"])
    assert lot.summary.rejected["duplicate"] > 5


def test_a_larger_copy_that_comes_later_takes_over(lot, exteriors):
    lot.add("small", Image.open(exteriors[0]).reduce(2))
    assert reasons(lot.clean()) == {"small": None}
    lot.add("large", exteriors[0])
    assert reasons(lot.clean()) == {"small": "duplicate", "large": None}


def test_one_photo_under_two_labels_is_a_conflict_until_a_person_settles_it(lot, exteriors):
    lot.add("a", exteriors[0], make="Kia", model="Rio", year=2016)
    lot.add("b", Image.open(exteriors[0]).reduce(2), make="Kia", model="Rio", year=2017)
    lot.add("other", exteriors[1], make="Kia", model="Rio", year=2017)
    photos = lot.clean()
    assert lot.photos(conflicts=True).keys() == {"a", "b"}
    vmmr_data.correct(lot.workspace, photos["b"]["id"], year=2017)
    assert vmmr_data.status(lot.workspace).conflicts == 0


def test_a_picture_on_unrelated_listings_is_a_stock_photo(lot, exteriors):
    for make in ("Kia", "Ford", "Audi"):
        lot.add(make, exteriors[0], make=make, model="Any")
    for listing in ("first", "again", "once more"):
        lot.add(listing, exteriors[1], make="Kia", model="Rio")
    found = reasons(lot.clean())
    assert [found[make] for make in ("Kia", "Ford", "Audi")] == ["stock_photo"] * 3
    assert lot.summary.rejected == {"stock_photo": 3, "duplicate": 2}


def test_a_picture_beside_many_cars_own_photos_is_a_stock_photo(lot, exteriors):
    for number, file in enumerate(exteriors[1:6]):
        car = {"listing": f"car{number}", "make": "Kia", "model": "Rio"}
        lot.add(f"own{number}", file, **car)
        lot.add(f"brochure{number}", exteriors[0], **car)
    lot.clean()
    assert lot.summary.rejected == {"stock_photo": 5}


def test_the_index_finds_what_a_scan_finds(monkeypatch):
    chance = np.random.default_rng(0)
    vectors = np.repeat(chance.normal(size=(1000, 128)), 2, axis=0)
    vectors += chance.normal(size=vectors.shape) * 0.6
    vectors = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float16)
    rows = np.arange(len(vectors))
    for most_scanned in (len(rows), 0):
        monkeypatch.setattr(fingerprints, "_MOST_EXACT_QUERIES", most_scanned)
        found = np.concatenate([batch[1] for batch in fingerprints.nearest(vectors, rows)])
        assert np.mean(found[:, 1] == rows ^ 1) > 0.995


def test_the_index_library_can_be_the_first_that_a_program_loads():
    command = [sys.executable, "-c", f"import {fingerprints.__name__}"]
    assert subprocess.run(command, check=False).returncode == 0
