import json
import shlex
import shutil
from dataclasses import asdict

import pandas
import pytest
from reporting.large_workspace import fill

import vmmr_data
from vmmr_data.core.datasets import open_dataset
from vmmr_data.core.files import write_json
from vmmr_data.training.scores import Scores


def balance(workspace, name="cars", **flags):
    usual = {"size": 64, "crop": False, "target": 8, "filters": "affine"}
    return vmmr_data.balance(workspace, name, vmmr_data.BalanceOptions(**usual | flags))


def test_the_funnel_and_the_distributions_count_what_is_there(balanced, report):
    page = report()
    manifest = pandas.read_parquet(balanced.dataset("cars") / "manifest.parquet")
    steps = [31, 31, 27, manifest.photo_id.nunique(), len(manifest)]
    assert page.texts(".step b") == [str(count) for count in steps]
    assert "Rejected: 2 duplicate, 1 corrupt, 1 too_small." in page.text("#funnel")
    assert not page.texts(".warning")
    kia = sum(manifest.make == "Kia")
    rows = set(page.texts("#distributions tr"))
    assert {f"kia_rio 8 {kia}", f"2018 9 {kia}", f"blue 9 {kia}", "unknown 2 0"} <= rows
    assert "audi_a4 2 dropped: 1 car; a class needs 3" in rows
    assert "had 8 to 16 photos, and now have 8 training images each" in page.text("#distributions")


def test_samples_show_ids_scores_and_both_sides_of_a_conflict(balanced, report):
    page = report()
    rejected = list(vmmr_data.list_photos(balanced, status="rejected"))
    assert sorted(page.texts(".gallery code")) == sorted(photo["id"] for photo in rejected)
    [tiny] = [photo for photo in rejected if photo["reason"] == "too_small"]
    assert f"{tiny['id']} 30" in page.texts(".gallery figcaption")
    assert len(page.texts(".gallery .absent")) == 1
    assert sorted(page.texts("#conflicts .disputed")) == ["Ceed", "Rio"]
    assert len(page.texts("#duplicates img")) == 4


def test_missing_and_damaged_files_do_not_stop_it(balanced, report):
    for number, file in enumerate(balanced.root.glob("raw/**/*.jpg")):
        file.write_bytes(file.read_bytes()[:300]) if number % 2 else file.unlink()
    page = report()
    assert len(page.texts(".absent")) == 10
    assert not page.texts("img")


def test_a_workspace_that_is_not_cleaned_or_balanced(lot, report):
    lot.add_cars("Kia", "Rio", 2, year=2018)
    lot.bring_in()
    page = report()
    assert page.summary.dataset is None
    assert "Not cleaned yet: 4 photos" in page.text(".warning")
    assert {"kia_rio 4", "2018 4"} <= set(page.texts("#distributions tr"))
    assert "--make Kia --model Rio --per-class 10" in page.text(".need code")
    assert not page.texts("#checks")
    with pytest.raises(vmmr_data.VmmrError, match="no dataset to compare"):
        report(against="cars")


@pytest.mark.parametrize(
    ("by", "flags"),
    [
        ("make", "--make Audi --by make --per-class 10"),
        ("model", "--make Audi --model A4 --per-class 10"),
        ("year", "--make Audi --model A4 --year 2016 --by year --per-class 10"),
        ("generation", "--make Audi --model A4 --year 2016-2018 --by year --per-class 4"),
        ("color", None),
    ],
)
def test_the_thinnest_class_gets_the_first_crawl_command(balanced, report, by, flags):
    balance(balanced, "newer", by=by)
    page = report()
    assert page.summary.dataset == "newer"
    expected = [f"vmmr-data crawl URL {flags} -w {shlex.quote(str(balanced.root))}"]
    assert page.texts(".need code")[:1] == (expected if flags else [])


def test_a_higher_target_asks_for_more_cars(balanced, report):
    balance(balanced, target=35, val=0.25, test=0.25)  # 70 photos, at two a car
    assert "3 classes with fewer than 35 cars" in report().text("#needs")


def test_the_next_version_is_compared_with_the_last(balanced, report):
    assert not report().texts("#changes")
    old = pandas.read_parquet(balanced.dataset("cars") / "manifest.parquet")
    balance(balanced, make="Škoda", target=20)
    new = pandas.read_parquet(balanced.dataset("cars") / "manifest.parquet")
    page = report()
    assert (page.summary.dataset, page.summary.against) == ("cars", "cars.previous")
    added = len(set(new.photo_id) - set(old.photo_id))
    assert f"{added} added, 8 removed, 0 in another split, 0 in another" in page.text("#changes")
    assert "1 class removed: kia_rio." in page.texts("#changes p")
    assert {"target 8 20", "make not set Škoda", "Classes 2 1 -1"} <= set(page.texts("#changes tr"))
    assert not page.texts("#changes .warning")


def test_another_dataset_that_trains_on_these_test_cars_is_named(balanced, report):
    balance(balanced, "other", by="make", seed=3)
    new, old = (open_dataset(balanced.dataset(n)).manifest.to_pandas() for n in ("cars", "other"))
    seen = set(new[new.split != "train"].listing) & set(old[old.split == "train"].listing)
    both = new.merge(old, on="photo_id").drop_duplicates("photo_id")
    changes = report("cars", "other").text("#changes")
    assert f"other trains on {len(seen)} listing" in changes
    moved = sum(both.split_x != both.split_y)
    assert f"{moved} in another split, {len(both)} in another class" in changes


def test_scores_are_shown_and_stale_ones_marked(balanced, report, caplog):
    model, classes = balanced.model("cars"), {"kia_rio": {"photos": 2, "top1": 0.5}}
    checksum = open_dataset(balanced.dataset("cars")).checksum
    write_json(model / "model.json", {"format": 1, "dataset_checksum": checksum})
    write_json(model / "metrics.json", {"val": asdict(Scores("val", 4, 0.75, 1, 0.7, classes))})
    page = report()
    assert {"cars val 4 75.0% 100.0% 70.0%", "kia_rio 2 50.0%"} <= set(page.texts("#scores tr"))
    assert not page.texts("#scores .warning")
    balance(balanced, target=9)
    page = report()
    assert "another version" in page.text("#scores .warning")
    assert "top-1" not in page.text(".tiles")
    (model / "metrics.json").write_text("{")
    assert not report().texts("#scores")
    assert "damaged model" in caplog.text


def test_a_dataset_that_lags_behind_the_workspace_is_marked(balanced, report):
    kept = next(vmmr_data.list_photos(balanced, make="Audi"))
    vmmr_data.correct(balanced, [kept["id"]], status="rejected")
    assert "from 27 kept photos, and the workspace now has 26" in report().text("#funnel .warning")


def test_a_large_workspace_gives_a_small_page_that_says_what_it_omits(workspace, report):
    fill(workspace, photos=20_000, classes=500)
    page = report()
    assert page.summary.failed_checks == []
    assert page.summary.path.stat().st_size < 1_000_000
    for words in ("460 more are not shown", "1,000 clusters; the 6", "100 cases, 6 shown"):
        assert words in page.text("main")
    assert len(page.texts(".gap")) == 1  # all 45 years are there
    with workspace.catalog() as catalog:
        ranked = catalog.column("SELECT id FROM photos WHERE reason = 'interior' ORDER BY score")
    assert "12 of 5,000 photos" in page.texts("#rejections h3")[0]
    assert page.texts(".gallery code")[:12:11] == [ranked[0], ranked[-1]]


def test_the_command(balanced, cli, tmp_path):
    out = tmp_path / "pages" / "cars.html"
    summary = json.loads(cli("report", "cars", "--out", out, "--json").stdout)
    assert summary == {"path": str(out), "dataset": "cars", "against": None, "failed_checks": []}
    assert out.read_text(encoding="utf-8").startswith("<!doctype html>")
    assert "no dataset at" in cli("report", "--against", "vans", status=1).stderr


def test_bad_input_gets_one_clear_error(balanced, report):
    for arguments, words in (
        ({"out": balanced.root / "catalog.sqlite"}, "must name an .html file"),
        ({"name": "../cars"}, "cannot name a dataset"),
        ({"name": "vans"}, "no dataset at"),
        ({"against": "cars"}, "another dataset than cars"),
    ):
        with pytest.raises(vmmr_data.VmmrError, match=words):
            report(**arguments)
    shutil.rmtree(balanced.root)
    with pytest.raises(vmmr_data.VmmrError, match="holds no photos"):
        report()
