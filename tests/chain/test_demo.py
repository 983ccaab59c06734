import hashlib
import json
from collections import Counter

import pandas
import pytest
from PIL import Image

import vmmr_data
from vmmr_data.chain import building
from vmmr_data.chain.demo.site import Site
from vmmr_data.chain.demo.stock import adverts_from_table
from vmmr_data.core import images

LIST_KEYS = {"id", "path", "source", "listing", "make", "model", "year", "color", "color_source"}
LIST_KEYS |= {"view", "status", "reason", "duplicate_of", "box"}


def test_the_drawn_demo_runs_the_whole_chain(cli, workspace):
    first = cli("demo")
    assert "These pictures are drawn" in first.stderr
    assert "vmmr-data predict demo PHOTO" in first.stdout
    photos = [json.loads(line) for line in cli("list", "--json").stdout.splitlines()]
    assert photos[0].keys() >= LIST_KEYS
    assert len({photo["listing"] for photo in photos}) == 27
    assert {p["reason"] for p in photos} == {None, "interior", "detail", "duplicate", "corrupt"}

    again = json.loads(cli("demo", "--json").stdout)
    assert again["crawl"]["photos"] == again["clean"]["measured"] == 0
    assert again["label"]["read"] == 0
    assert sum(again["label"]["sources"].values()) == again["clean"]["kept"]
    assert again["dataset"]["outcome"] == "unchanged"
    assert not again["model"]["fitted"]
    assert again["test"]["top1"] > 0.8


def test_the_demo_keeps_out_of_a_workspace_in_use(lot):
    lot.add("mine", b"photo")
    lot.bring_in()
    with pytest.raises(vmmr_data.VmmrError, match="holds other photos"):
        vmmr_data.demo(lot.workspace)


def test_real_photos_go_from_a_site_to_a_model(workspace, real_data, dealer_rows, monkeypatch):
    options = vmmr_data.BuildOptions(
        crawl=vmmr_data.CrawlOptions(delay=0), balance=vmmr_data.BalanceOptions(by="make")
    )
    with Site(adverts_from_table(real_data / "dealers" / "labels.csv")) as site:
        summary = vmmr_data.build(workspace, site.url, options)
        site.requests.clear()
        monkeypatch.setattr(building, "report", lambda *_: summary.report)  # it draws samples
        monkeypatch.setattr(images, "decode", lambda *_: pytest.fail("a photo was decoded again"))
        assert vmmr_data.build(workspace, site.url, options).test == summary.test
        assert not [path for path in site.requests if path.startswith(("/photos", "/cars"))]

    def hashes(files):
        return Counter(hashlib.sha256(file.read_bytes()).digest() for file in files)

    stored = [workspace.root / photo["path"] for photo in vmmr_data.list_photos(workspace)]
    assert hashes(stored) == hashes(row["file"] for row in dealer_rows)
    assert set(stored) == set(workspace.root.glob("raw/*/*/*/*"))
    manifest = pandas.read_parquet(summary.dataset.path / "manifest.parquet")
    assert manifest.groupby("listing")["split"].nunique().max() == 1
    assert summary.label.sources.keys() == {"source", "model"}
    assert manifest.query("augmentation.isna()")["color"].notna().mean() > 0.9
    with workspace.catalog() as catalog:
        stages = catalog.column("SELECT stage FROM runs WHERE stage IN ('clean', 'label')")
    assert stages == ["clean", "label"] * 2
    assert summary.report.failed_checks == []
    assert summary.test.mean_class_top1 >= 0.85


def test_predict_looks_at_the_vehicle_unless_told_not_to(lot, dealer_rows, cli, tmp_path):
    exteriors = [row for row in dealer_rows if row["view"] == "exterior"]
    tested, *known = [row for row in exteriors if row["make"] in ("Ford", "Kia")][::-1]
    for number, row in enumerate(row for row in known if row["listing"] != tested["listing"]):
        lot.add(str(number), row["file"], listing=row["listing"], make=row["make"])
    lot.bring_in()
    vmmr_data.balance(lot.workspace, "cars", vmmr_data.BalanceOptions(by="make", target=0))
    vmmr_data.train(lot.workspace, "cars")
    far = Image.new("RGB", (5000, 3600), "grey")
    far.paste(Image.open(tested["file"]), (3300, 2200))
    far.save(tmp_path / "far.jpg")
    [cropped] = vmmr_data.predict(lot.workspace, "cars", tmp_path / "far.jpg")
    assert cropped.make == tested["make"]
    settings = f"[crop]\nmin_confidence = 1\ndetector = '{tmp_path}'"
    (lot.workspace.root / "vmmr.toml").write_text(settings)
    assert "lacks config.json" in cli("predict", "cars", tested["file"], status=1).stderr
    whole = json.loads(cli("predict", "cars", tested["file"], "--no-crop").stdout)
    assert whole["make"] == tested["make"]
