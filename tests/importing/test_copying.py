import os
import shutil

import pytest

from vmmr_data.core.decisions import Decision, decide
from vmmr_data.core.errors import UsageError, VmmrError
from vmmr_data.core.workspace import Workspace
from vmmr_data.curation.importing.stage import import_photos


def stored(workspace):
    return {path: path.stat().st_mtime_ns for path in workspace.root.glob("raw/*/*/*/*")}


def test_every_photo_comes_in_byte_for_byte_and_litter_stays_out(
    workspace, source, make_photos, rows
):
    make_photos("a.JPG", "no-suffix", "._a.jpg", "__MACOSX/a.jpg", ".thumbs/a.jpg")
    shutil.copy(source / "a.JPG", source / "copy.jpg")
    for name in ("broken.jpg", "notes.txt", "Thumbs.db", ".DS_Store"):
        (source / name).write_text("not a photo")
    (source / "empty.png").touch()
    summary = import_photos(workspace, source)
    assert set(rows()) == {"a.JPG", "no-suffix", "copy.jpg", "broken.jpg", "empty.png"}
    assert summary.other_files == 1
    for name, row in rows().items():
        assert (workspace.root / row["path"]).read_bytes() == (source / name).read_bytes()
        assert row["status"] == "new"


def test_a_second_run_copies_only_what_is_new_or_lost(workspace, source, make_photos, rows):
    make_photos("2016 Kia Rio/1.jpg", "2016 Kia Rio/2.jpg")
    import_photos(workspace, source)
    before = stored(workspace)
    os.utime(source / "2016 Kia Rio/1.jpg", (1, 1))
    for path in (source, source / "2016 Kia Rio", source / "2016 Kia Rio" / ".."):
        summary = import_photos(workspace, path)
        assert (summary.new, summary.unchanged, summary.listings) == (0, 2, 1)
    assert stored(workspace) == before
    make_photos("2016 Kia Rio/3.jpg")
    next(iter(before)).unlink()
    assert import_photos(workspace, source).new == 1
    assert len(stored(workspace)) == len(rows()) == 3


def test_a_changed_file_replaces_its_photo_and_the_old_bytes_stay(workspace, source, make_photos):
    def statuses():
        with workspace.catalog() as catalog:
            found = catalog.execute("SELECT path, reason FROM photos").fetchall()
        return {(workspace.root / path).read_bytes(): reason for path, reason in found}

    make_photos("1.jpg")
    first = (source / "1.jpg").read_bytes()
    import_photos(workspace, source)
    make_photos("1.jpg")
    second = (source / "1.jpg").read_bytes()
    assert import_photos(workspace, source).changed == 1
    assert import_photos(workspace, source).unchanged == 1
    assert statuses() == {first: "replaced", second: None}
    (source / "1.jpg").write_bytes(first)
    assert import_photos(workspace, source).changed == 1
    assert statuses() == {first: None, second: "replaced"}


def test_a_table_relabels_imported_files_but_not_a_persons_word(
    workspace, source, make_photos, rows
):
    make_photos("v-005/1.jpg")
    import_photos(workspace, source)
    before = rows()["v-005/1.jpg"]
    with workspace.catalog() as catalog:
        decide(catalog, [Decision("listing", before["listing"], "year", "person", 2011, "set")])
    (source / "cars.csv").write_text("path,listing,title\nv-005/1.jpg,rio,2016 Kia Rio\n")
    for path in (source / "cars.csv", source):
        assert import_photos(workspace, path).unchanged == 1
        row = rows()["v-005/1.jpg"]
        assert (row["id"], row["listing"]) == (before["id"], "rio")
        assert row["path"].startswith("raw/kia/rio/2011/")
    assert len(stored(workspace)) == 1


@pytest.mark.parametrize("place", ["workspace", "."])
def test_a_workspace_inside_the_folder_is_not_imported(source, make_photos, place):
    make_photos("2016 Kia Rio/1.jpg", f"{place}/datasets/cars/train/kia/1.jpg")
    workspace = Workspace(source / place)
    assert [import_photos(workspace, source).photos for _ in range(2)] == [1, 1]
    with pytest.raises(UsageError, match="part of the workspace"):
        import_photos(workspace, workspace.root / "raw")


@pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")
def test_links_loops_and_pipes(workspace, source, make_photos, rows):
    make_photos("cars/1.jpg")
    (source / "cars" / "up").symlink_to(source)
    (source / "a shortcut").symlink_to(source / "cars")
    (source / "gone.jpg").symlink_to(source / "nothing")
    os.mkfifo(source / "pipe.jpg")
    assert import_photos(workspace, source).failed == 2
    assert set(rows()) == {"cars/1.jpg"}


def test_a_name_that_is_not_utf8(workspace, source, make_photos, rows):
    try:
        make_photos(os.fsdecode(b"2016 Kia Rio \xe9/\xff.jpg"), os.fsdecode(b"kia/\xe9/\xe9_1.jpg"))
    except (OSError, UnicodeError):
        pytest.skip("this file system takes only UTF-8")
    assert [import_photos(workspace, source).new for _ in range(2)] == [2, 0]
    assert {row["make"] for row in rows().values()} == {"Kia"}


def test_new_aliases_move_the_tree(workspace, source, make_photos, rows):
    make_photos("2004 VW Bora/1.jpg")
    import_photos(workspace, source)
    (workspace.root / "vmmr.toml").write_text('[aliases.models.VW]\nBora = "Jetta"')
    import_photos(workspace.root, source)
    assert rows()["2004 VW Bora/1.jpg"]["path"].startswith("raw/volkswagen/jetta/2004/")


@pytest.mark.parametrize(
    ("name", "message"),
    [("missing", "no folder or table"), (".", "no photos in"), ("a.pdf", "neither a folder")],
)
def test_a_bad_path_makes_no_workspace(workspace, source, name, message):
    (source / "a.pdf").touch()
    with pytest.raises(VmmrError, match=message):
        import_photos(workspace, source / name)
    assert not workspace.root.exists()
