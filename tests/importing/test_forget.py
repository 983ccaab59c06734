import json

import pyarrow
import pytest
import typer
from pyarrow import parquet
from typer.testing import CliRunner

from vmmr_data.cli import importing
from vmmr_data.core.decisions import Decision, decide
from vmmr_data.core.errors import BusyError, VmmrError
from vmmr_data.core.intake import Intake
from vmmr_data.core.statements import Statement
from vmmr_data.curation.forget import allow_again, forget, plan_forget
from vmmr_data.curation.importing.stage import import_photos

RIO, SOUL, AUDI = "2016 Kia Rio", "2016 Kia Rio(2)", "sold/2019 Audi A4"


@pytest.fixture(autouse=True)
def imported(workspace, source, make_photos):
    make_photos(*(f"{folder}/{n}.jpg" for folder in (RIO, SOUL, AUDI) for n in (1, 2)))
    import_photos(workspace, source)


def files(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def write_dataset(workspace, rows):
    manifest = [
        {"path": f"{split}/{row['make'].lower()}/{row['id']}{copy}.jpg", "photo_id": row["id"]}
        for path, row in rows.items()
        for split in ["test" if path.startswith(SOUL) else "train"]
        for copy in ("", "-fog")
    ]
    for row in manifest:
        (workspace.dataset("cars") / row["path"]).parent.mkdir(parents=True, exist_ok=True)
        (workspace.dataset("cars") / row["path"]).write_bytes(b"copy")
    table = pyarrow.Table.from_pylist(manifest)
    parquet.write_table(table, workspace.dataset("cars") / "manifest.parquet")


def test_a_listing_goes_with_its_copies_and_stays_out(workspace, source, rows):
    write_dataset(workspace, rows())
    workspace.model("cars").mkdir(parents=True)
    originals, before = files(source), files(workspace.root)
    plan = plan_forget(workspace, AUDI)
    assert (plan.photos, plan.datasets, plan.models) == (2, {"cars": 4}, ["cars"])
    assert files(workspace.root) == before

    assert forget(workspace, AUDI).done
    assert files(workspace.root / "raw") == {row["path"][4:] for row in rows().values()}
    manifest = parquet.read_table(workspace.dataset("cars") / "manifest.parquet")
    assert files(workspace.dataset("cars")) == {"manifest.parquet", *manifest["path"].to_pylist()}
    assert (len(rows()), len(manifest)) == (4, 8)
    assert not list(workspace.root.rglob("audi"))
    assert workspace.model("cars").is_dir() and files(source) == originals

    assert import_photos(workspace, source).forgotten == 2
    allow_again(workspace, AUDI)
    assert import_photos(workspace, source).new == 2


def test_a_split_that_loses_a_class_is_reported(workspace, rows, caplog):
    write_dataset(workspace, rows())
    forget(workspace, SOUL)
    assert "no photo of kia" in caplog.text


def test_a_folder_takes_only_what_lies_in_it(workspace, source, rows):
    assert forget(workspace, str(source / RIO)).listings == [RIO]
    assert forget(workspace, f"{source}/sold/").listings == [AUDI]
    assert {row["listing"] for row in rows().values()} == {SOUL}


def test_a_forgotten_source_is_refused_until_allowed(workspace, source, rows):
    assert forget(workspace, str(source)).sources == [str(source)]
    assert rows() == {}
    with pytest.raises(VmmrError, match="--undo"):
        import_photos(workspace, source)
    allow_again(workspace, str(source))
    assert import_photos(workspace, source).new == 6


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("cars.example", ["a", "b"]),
        ("https://www.cars.example/", ["a", "b"]),
        ("http://cars.example/car/b/?utm_source=mail", ["b"]),
    ],
)
def test_a_site_by_its_host_and_a_listing_by_its_page(workspace, name, expected):
    with workspace.catalog() as catalog:
        intake = Intake(workspace, catalog)
        for listing, site in (("a", "www.cars"), ("b", "www.cars"), ("c", "oldcars")):
            start, page = f"https://{site}.example", f"https://{site}.example/car/{listing}"
            intake.add_source(start, "site")
            added = intake.add_listing(start, page, listing, Statement())
            intake.record([intake.store(added, f"{page}.jpg", b"photo")])
        with pytest.raises(VmmrError, match="for the whole site"):
            forget(workspace, "https://www.cars.example/car/typo")
        assert forget(workspace, name).listings == expected
        barred = [x for x in "ab" if intake.is_forgotten(f"https://www.cars.example/car/{x}")]
        assert barred == expected


def test_another_copy_takes_the_place_of_a_forgotten_best_copy(workspace, rows):
    best, *copies = (rows()[f"{folder}/1.jpg"]["id"] for folder in (RIO, SOUL, AUDI))
    with workspace.catalog() as catalog:
        decide(catalog, [Decision("photo", c, "duplicate_of", "model", best, "") for c in copies])
    forget(workspace, RIO)
    links = {row["id"]: row["duplicate_of"] for row in rows().values() if row["id"] in copies}
    assert links in (
        {copies[0]: None, copies[1]: copies[0]},
        {copies[1]: None, copies[0]: copies[1]},
    )


def test_one_unknown_name_or_a_running_stage_stops_everything(workspace, rows):
    for name in ("2016 Kia", "", "%"):
        with pytest.raises(VmmrError):
            forget(workspace, RIO, name)
    with workspace.lock("balance"), pytest.raises(BusyError):
        forget(workspace, RIO)
    assert len(rows()) == 6


@pytest.mark.parametrize(
    ("flags", "answer", "left"),
    [([], "", 6), ([], "n\n", 6), (["--dry-run"], "y\n", 6), ([], "y\n", 4), (["--yes"], "", 4)],
)
def test_the_command_shows_and_asks_first(workspace, rows, flags, answer, left):
    app = typer.Typer()
    app.command()(importing.forget)
    result = CliRunner().invoke(app, [RIO, "-w", str(workspace.root), "--json", *flags], answer)
    assert len(rows()) == left
    assert ("would remove 2 photos" in result.stderr) == (not flags)
    if flags or left == 4:
        assert json.loads(result.stdout)["done"] == (left == 4)


def test_cached_thumbnails_go_too(workspace, rows):
    from vmmr_data.core.images import UnreadableImage
    from vmmr_data.curation.cleaning.picture_cache import open_cache

    with open_cache(workspace) as cache:
        for row in rows().values():
            cache.add(row["sha256"], UnreadableImage())
            cache.execute("INSERT INTO thumbnails VALUES (?, ?)", (row["sha256"], b"jpeg"))
        forget(workspace, RIO)
        left = cache.column("SELECT sha256 FROM thumbnails")
    assert set(left) == {row["sha256"] for row in rows().values()}
