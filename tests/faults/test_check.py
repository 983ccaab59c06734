"""`status --check` finds each kind of harm, changes nothing, and its repair works."""

import json
import os
import shutil

import pytest
from faults.stages import command, every_byte, flip_a_byte, follow_repairs

import vmmr_data
from vmmr_data.checking import problems


def truncate(file):
    os.truncate(file, file.stat().st_size // 2)


def flip_unseen(file):
    about = file.stat()
    flip_a_byte(file)
    os.utime(file, ns=(about.st_atime_ns, about.st_mtime_ns))


def add(name):
    return lambda file: shutil.copy(file, file.with_name(name))


CRAWLED, IMPORTED = "raw/kia/rio/*/*.jpg", "raw/kia/unknown/*/*.jpg"
HARMS = {
    "crawled photo deleted": (CRAWLED, os.unlink, "missing"),
    "crawled photo changed": (CRAWLED, flip_unseen, "altered"),
    "imported photo deleted": (IMPORTED, os.unlink, "missing"),
    "imported photo changed": (IMPORTED, flip_unseen, "altered"),
    "photo added": (IMPORTED, add("mine.jpg"), "stray"),
    "photo half written": (IMPORTED, add(".0123456789abcdef.jpg.part"), "leftover"),
    "report half written": ("report.html", add(".report.html.part"), "leftover"),
    "cache cut short": ("cache/clean-*.sqlite", truncate, "cache"),
    "image deleted": ("datasets/cars/train/*/*.jpg", os.unlink, "dataset"),
    "image cut short": ("datasets/cars/test/*/*.jpg", truncate, "dataset"),
    "image changed": ("datasets/cars/val/*/*.jpg", flip_unseen, "dataset"),
    "image added": ("datasets/cars/val/*/*.jpg", add("mine.jpg"), "extra"),
    "manifest cut short": ("datasets/cars/manifest.parquet", truncate, "dataset"),
    "manifest deleted": ("datasets/cars/manifest.parquet", os.unlink, "dataset"),
    "weights changed": ("models/cars/head.safetensors", flip_unseen, "model"),
    "record cut short": ("models/cars/trained_on.parquet", truncate, "model"),
    "model's description cut short": ("models/cars/model.json", truncate, "model"),
    "evaluation cut short": ("models/cars/evaluations/test.json", truncate, "scores"),
}


@pytest.mark.parametrize(("pattern", "harm", "kind"), HARMS.values(), ids=HARMS)
def test_harm_is_found_and_its_repair_undoes_it(story, root, pattern, harm, kind):
    harm(min(story.after("report", root).glob(pattern)))
    before = every_byte(root)
    [problem] = vmmr_data.check(root).problems
    assert (problem.kind, problem.count) == (kind, 1)
    assert every_byte(root) == before
    follow_repairs(root, [problem])
    assert vmmr_data.check(root).ok
    if kind in ("model", "scores"):
        command(root, "evaluate", "cars")
    assert story.contents(root) == story.undisturbed("report")[1]


def test_a_dataset_without_its_description_is_made_again_with_its_flags(story, root):
    truncate(story.after("balance", root) / "datasets/cars/dataset.json")
    follow_repairs(root, vmmr_data.check(root).problems)
    assert vmmr_data.check(root).ok
    assert (root / "datasets/cars/dataset.json").is_file()


def test_an_earlier_version_can_only_be_deleted(story, root):
    min(story.after("train anew", root).glob("datasets/cars.previous/train/*/*")).unlink()
    truncate(root / "models/cars.previous/head.safetensors")
    found = vmmr_data.check(root).problems
    assert [(own.kind, own.command) for own in found] == [("dataset", None), ("model", None)]
    follow_repairs(root, found)
    assert vmmr_data.check(root).ok


@pytest.mark.parametrize("harm", [truncate, os.unlink, lambda file: file.write_bytes(b"")])
def test_a_lost_catalog_is_made_again_from_the_sources(story, root, harm):
    harm(catalog := story.after("import", root) / "catalog.sqlite")
    before = every_byte(root)
    assert [problem.kind for problem in vmmr_data.check(root).problems] == ["catalog"]
    assert every_byte(root) == before
    if harm is truncate:
        with pytest.raises(vmmr_data.VmmrError, match=r"catalog.sqlite is damaged.*--check"):
            vmmr_data.clean(root)
    catalog.unlink(missing_ok=True)
    command(root, *story.arguments("crawl"))
    story.finish("import", root)


def test_a_photo_that_its_site_no_longer_has_can_be_given_up(story, root, monkeypatch):
    lost = next(vmmr_data.list_photos(story.after("crawl", root)))
    (root / lost["path"]).unlink()
    monkeypatch.delitem(story.site.pages, lost["source"].removeprefix(story.site.url))
    follow_repairs(root, vmmr_data.check(root).problems)
    [problem] = vmmr_data.check(root).problems
    assert "set FILE --status rejected" in problem.repair
    command(root, "set", *problem.paths, "--status", "rejected")
    assert vmmr_data.check(root).ok


def test_a_crawl_for_lost_photos_asks_for_nothing_else(story, root):
    lost = next(vmmr_data.list_photos(story.after("crawl", root)))
    command(root, "set", lost["id"], "--make", "Volvo")
    next(root.glob("raw/volvo/*/*/*")).unlink()
    story.site.asked.clear()
    follow_repairs(root, vmmr_data.check(root).problems)
    assert story.site.paths() == ["/robots.txt", lost["source"].removeprefix(story.site.url)]
    assert vmmr_data.check(root).ok


def test_a_table_of_addresses_restores_its_photos(story, root, tmp_path):
    rows = [f"{story.site.url}/photos/0-{name}.jpg,rio,Kia" for name in "ab"]
    (table := tmp_path / "linked.csv").write_text("\n".join(["url,listing,make", *rows]))
    vmmr_data.import_photos(story.before("crawl", root), table)
    flip_a_byte(min(root.glob("raw/*/*/*/*")))
    again = vmmr_data.import_photos(root, table)
    assert (again.new, again.unchanged, vmmr_data.check(root).ok) == (1, 1, True)


def test_the_command_exits_with_1_and_lists_the_problems(story, cli, workspace, monkeypatch):
    story.after("import", workspace.root)
    (workspace.root / "raw" / ".DS_Store").touch()
    assert "Checked 15 photos" in cli("status", "--check").stdout
    shutil.rmtree(workspace.root / "raw" / "audi" / "unknown")
    assert "Repair: run `vmmr-data import " in cli("status", "--check", status=1).stdout
    result = json.loads(cli("status", "--check", "--json", status=1).stdout)
    assert (result["ok"], len(result["problems"][0]["paths"])) == (False, 5)
    monkeypatch.setattr(problems, "MOST_PATHS", 2)
    [problem] = vmmr_data.check(workspace).problems
    assert (problem.count, len(problem.paths)) == (5, 2)
