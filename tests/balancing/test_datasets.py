import shutil

import pytest

import vmmr_data


def contents(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*.jpg")}


def test_each_training_class_meets_the_target_and_only_train_is_augmented(stocked, balance):
    manifest = balance(target=12)
    train = manifest[manifest["split"] == "train"]
    assert set(train["class"].value_counts()) == {12}
    assert train.groupby("class")["augmentation"].count().tolist() == [8, 0, 0]
    assert train[train["class"] == "skoda_octavia"]["listing"].nunique() == 12
    assert manifest[manifest["split"] != "train"]["augmentation"].isna().all()
    assert set(manifest["path"]) == contents(balance.summary.path).keys()


def test_the_default_target_is_the_median_class(stocked, balance):
    balance()
    assert balance.summary.target == 14


@pytest.mark.parametrize(
    ("by", "classes"),
    [
        ("make", ["kia", "skoda"]),
        ("year", ["kia_rio_2016", "skoda_fabia_2018", "skoda_octavia_2016"]),
        ("color", ["blue", "red"]),
    ],
)
def test_image_folder_numbers_every_splits_classes_alike(stocked, balance, by, classes):
    from torchvision.datasets import ImageFolder

    balance(by=by)
    for split in ("train", "val", "test"):
        folder = ImageFolder(balance.summary.path / split)
        assert folder.classes == classes
        assert folder[0][0].size == (128, 96)


def test_the_same_seed_gives_the_same_bytes_with_any_workers(stocked, balance):
    made = []
    for name, seed, workers in (("a", 0, 1), ("b", 0, 5), ("c", 1, 5)):
        balance(name, target=40, seed=seed, workers=workers)
        made.append(contents(balance.summary.path))
    assert made[0] == made[1] != made[2]
    assert len(set(made[0].values())) == len(made[0])


def test_a_dataset_is_written_once_and_its_last_version_is_kept(stocked, balance):
    balance(target=5)
    first = contents(balance.summary.path)
    balance()
    assert (balance.summary.outcome, balance.summary.target) == ("unchanged", 5)
    balance(target=6)
    assert contents(balance.summary.previous) == first


def test_files_deleted_by_hand_are_made_again(stocked, balance):
    balance()
    whole = contents(balance.summary.path)
    shutil.rmtree(balance.summary.path / "val")
    balance()
    assert contents(balance.summary.path) == whole


def test_a_folder_of_the_users_own_is_not_replaced(stocked, balance):
    (stocked.workspace.dataset("cars") / "mine").mkdir(parents=True)
    with pytest.raises(vmmr_data.VmmrError, match="holds files but no dataset"):
        balance()


def test_forgotten_photos_leave_every_version(stocked, balance):
    balance(target=0)
    manifest = balance(target=40)
    page = vmmr_data.report(stocked.workspace).path
    vmmr_data.forget(stocked.workspace, "Fabia1")
    assert not page.exists()
    ids = tuple(manifest[manifest["listing"] == "Fabia1"]["photo_id"])
    assert not [p for p in stocked.workspace.root.rglob("*.jpg") if p.name.startswith(ids)]
    assert "Fabia1" not in set(balance()["listing"])


def test_a_copy_has_a_color_only_where_its_filter_keeps_it(stocked, balance):
    manifest = balance(target=50)
    assert manifest[manifest["augmentation"].isin(["invert", "grayscale"])]["color"].isna().all()
    assert manifest[manifest["augmentation"] == "blur"]["color"].notna().all()
    assert balance("colors", by="color", target=200)["color"].notna().all()
