"""Each test spoils a sound dataset in one way."""

import pandas
import pytest

from vmmr_data.core.decisions import Decision, decide


@pytest.fixture
def manifest(balanced):
    return pandas.read_parquet(balanced.dataset("cars") / "manifest.parquet")


@pytest.fixture
def pair(manifest):
    """A training photo and a test photo."""
    return [manifest[manifest.split == split].iloc[0] for split in ("train", "test")]


@pytest.fixture
def failures(workspace, manifest, report):
    def run(rows=manifest):
        rows.to_parquet(workspace.dataset("cars") / "manifest.parquet")
        run.page = page = report()
        found = page.summary.failed_checks
        assert page.texts("#checks .bad b") == [f"✗ {failure}" for failure in found]
        assert page.texts(".tiles .bad b") == (["Failed"] if found else [])
        return found

    return run


def test_a_sound_dataset_passes(failures):
    assert failures() == []
    assert len(failures.page.texts("#checks .good")) == 7


def test_a_listing_in_two_splits(manifest, pair, failures):
    manifest.loc[pair[0].name, "listing"] = pair[1].listing
    assert "1 listing in two splits" in failures()
    assert pair[1].listing in failures.page.text("#checks .bad code")


def test_a_vin_that_was_learnt_after_balancing(workspace, pair, failures):
    with workspace.catalog() as catalog:
        catalog.execute("UPDATE listings SET vin = 'V1' WHERE id IN (?, ?)", _listings(pair))
    assert failures() == ["1 VIN in two splits", "1 car in two splits"]
    assert "V1: in" in failures.page.text("#checks .bad code")


@pytest.mark.parametrize(
    ("field", "is_stock", "expected"),
    [
        ("duplicate_of", False, ["1 duplicate cluster in two splits", "1 car in two splits"]),
        ("resembles", False, ["1 car in two splits"]),
        ("duplicate_of", True, []),
    ],
)
def test_like_photos_in_two_splits(workspace, pair, failures, field, is_stock, expected):
    ids = [photo.photo_id for photo in pair]
    stock = [Decision("photo", id_, "stock_photo", "model", 1, "") for id_ in ids if is_stock]
    with workspace.catalog() as catalog:
        decide(catalog, [Decision("photo", ids[0], field, "model", ids[1], ""), *stock])
    assert failures() == expected


def test_an_augmented_test_image(manifest, pair, failures):
    manifest.loc[pair[1].name, "augmentation"] = "blur"
    assert failures() == ["1 augmented image outside train"]
    assert failures.page.texts("#checks .bad code") == [pair[1].path]


@pytest.mark.parametrize("splits", [["val"], ["train", "val", "test"]])
def test_a_class_that_a_split_lacks(manifest, failures, splits):
    goes = (manifest["class"] == "kia_rio") & manifest.split.isin(splits)
    assert failures(manifest[~goes]) == ["1 class missing from a split"]
    assert failures.page.texts("#checks .bad code") == [f"kia_rio: none in {', '.join(splits)}"]


def test_a_dataset_of_another_catalog_does_not_pass_unchecked(workspace, manifest, failures):
    with workspace.catalog() as catalog:
        catalog.execute("DELETE FROM sources")
    assert failures() == [f"{manifest.listing.nunique()} listings unknown, and so unchecked"]


def _listings(photos):
    return [photo.listing for photo in photos]
