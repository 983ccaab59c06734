"""Each format is moved away from its dataset, then read by the code on its own card."""

import json
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

from vmmr_data.augment.export import shards

CLASSES = ["kia", "skoda", "volvo"]


@pytest.fixture
def read(export, dataset, workspace, manifest, tmp_path, monkeypatch):
    def run(format):
        run.images = {
            Path(row["path"]).name: (dataset / row["path"]).read_bytes() for row in manifest
        }
        run.summary = export(format)
        monkeypatch.chdir(run.summary.path.rename(tmp_path / "moved"))
        shutil.rmtree(workspace.root)
        assert Path("classes.txt").read_text().split() == CLASSES
        names = {}
        exec(re.search("```python\n(.*?)```", Path("README.md").read_text(), re.DOTALL)[1], names)
        return names["train"]

    return run


def classes_of(manifest, split):
    return {Path(row["path"]).name: row["class"] for row in manifest if row["split"] == split}


def test_imagefolder(read, manifest):
    from torchvision.datasets import ImageFolder

    assert read("imagefolder")[0][0].mode == "RGB"
    for split in ("train", "val", "test"):
        samples = ImageFolder(split).samples
        assert {Path(f).name: CLASSES[label] for f, label in samples} == classes_of(manifest, split)
        assert all(Path(f).read_bytes() == read.images[Path(f).name] for f, _ in samples)


def test_yolo_has_the_documented_layout(export, manifest):
    folder = export("yolo").path
    found = {path.relative_to(folder).as_posix() for path in folder.rglob("*.jpg")}
    assert found == {row["path"] for row in manifest}
    for split in ("train", "val", "test"):
        assert sorted(path.name for path in (folder / split).iterdir()) == CLASSES


def test_a_class_missing_from_a_split_shifts_no_label(export, rewrite, manifest, caplog):
    from torchvision.datasets import ImageFolder

    rewrite([row for row in manifest if (row["split"], row["class"]) != ("test", "kia")])
    test = ImageFolder(export("imagefolder").path / "test", allow_empty=True)
    assert test.classes == CLASSES and set(test.targets) == {1, 2}
    assert "test has no image of kia" in caplog.text


def test_huggingface(read, manifest, monkeypatch, tmp_path):
    import datasets

    assert datasets.config.HF_HUB_OFFLINE and not datasets.config.HF_UPDATE_DOWNLOAD_COUNTS
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.setattr(shards, "SHARD_BYTES", 40_000)
    train = read("hf")
    assert train[0]["image"].size == (train[0]["width"], train[0]["height"])
    assert len(list(Path("data").glob("train-*"))) > 1
    assert list(train["label"]) != sorted(train["label"])
    assert set(zip(train["label"], train["class_id"], strict=True)) == {(0, 1), (1, 2), (2, 3)}
    loaded = datasets.load_dataset(str(Path.cwd()))
    for split, name in (("train", "train"), ("val", "validation"), ("test", "test")):
        assert loaded[name].features["label"].names == CLASSES
        rows = list(loaded[name].cast_column("image", datasets.Image(decode=False)))
        found = {row["image"]["path"]: CLASSES[row["label"]] for row in rows}
        assert found == classes_of(manifest, split) and len(rows) == len(found)
        assert all(row["image"]["bytes"] == read.images[row["image"]["path"]] for row in rows)


def test_webdataset(read, manifest, monkeypatch):
    from webdataset import WebDataset

    monkeypatch.setattr(shards, "SHARD_BYTES", 60_000)
    train = list(read("webdataset"))
    assert Counter(label for _, label in train) == {0: 12, 1: 12, 2: 12}
    assert train[0][0].mode == "RGB"
    for split in ("train", "val", "test"):
        files = sorted(map(str, Path().glob(f"{split}-*.tar")))
        samples = list(WebDataset(files, shardshuffle=False))
        found = {f"{s['__key__']}.jpg": CLASSES[int(s["cls"])] for s in samples}
        assert found == classes_of(manifest, split)
        assert all(s["jpg"] == read.images[f"{s['__key__']}.jpg"] for s in samples)
        assert all(json.loads(s["json"])["class"] == CLASSES[int(s["cls"])] for s in samples)
        if split == "train":
            assert len(files) > 1
            assert all(len({s["cls"] for s in samples if s["__url__"] == f}) > 1 for f in files)


def test_coco(read, manifest):
    from pycocotools.coco import COCO
    from pycocotools.cocoeval import COCOeval

    image, [annotation] = read("coco")[0]
    assert annotation["bbox"][2] < image.width
    boxed = {Path(row["path"]).name: row for row in manifest if row["box"]}
    assert read.summary.without_box == len(manifest) - len(boxed) > 0
    seen = {}
    for split in ("train", "val", "test"):
        coco = COCO(f"annotations/instances_{split}.json")
        assert {n: c["name"] for n, c in coco.cats.items()} == dict(enumerate(CLASSES, 1))
        for found in coco.anns.values():
            name = coco.imgs[found["image_id"]]["file_name"]
            x, y, width, height = found["bbox"]
            assert [x, y, x + width, y + height] == boxed[name]["box"]
            assert coco.cats[found["category_id"]]["name"] == boxed[name]["class"]
            assert Path(split, name).read_bytes() == read.images[name]
            seen[found["image_id"]] = name
    assert sorted(seen.values()) == sorted(boxed)
    perfect = coco.loadRes([{**found, "score": 1} for found in coco.anns.values()])
    scoring = COCOeval(coco, perfect, "bbox")
    scoring.evaluate(), scoring.accumulate(), scoring.summarize()
    assert scoring.stats[0] == pytest.approx(1)


def test_csv(read, manifest):
    train = read("csv")
    found = {Path(row.path).name: CLASSES[row.label] for row in train.itertuples()}
    assert found == classes_of(manifest, "train")
    assert all(Path(path).read_bytes() == read.images[Path(path).name] for path in train["path"])
    assert set(train["make"]) == {"Kia", "Skoda", "Volvo"}
    boxes = [row["box"] for row in manifest if row["split"] == "train" and row["box"]]
    assert train[["x1", "y1", "x2", "y2"]].dropna().to_numpy().tolist() == boxes
