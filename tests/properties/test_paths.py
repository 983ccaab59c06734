import re
from collections import Counter
from contextlib import suppress
from pathlib import PurePosixPath, PureWindowsPath

from hypothesis import given
from hypothesis import strategies as st
from properties.vehicles import FAMILIES, labels, years

from vmmr_data import UsageError, Workspace
from vmmr_data.augment.export.contents import shareable
from vmmr_data.core.files import slug
from vmmr_data.core.tree import raw_path

DEVICES = re.compile(r"(con|prn|aux|nul|(com|lpt)[0-9¹²³])(\..*)?", re.IGNORECASE)
any_text = labels | st.text(st.characters(exclude_categories=()), max_size=300)


def is_safe_everywhere(name):
    return bool(
        re.fullmatch(r'[^\x00-\x1f<>:"/\\|?*]*[^\x00-\x20<>:"/\\|?*.]', name)
        and not DEVICES.fullmatch(name)
        and len(f".{name}.previous".encode()) <= 255
    )


@given(any_text, any_text, st.none() | years)
def test_a_photo_lies_three_safe_folders_under_raw(make, model, year):
    path = raw_path({"make": make, "model": model, "year": year}, "1.jpg")
    for system in (PurePosixPath, PureWindowsPath):
        top, *folders, file = system(path).parts
        assert (top, len(folders), file) == ("raw", 3, "1.jpg")
        assert all(map(is_safe_everywhere, folders))
    assert path.isascii() and path == path.lower() and len(path) < 140


@given(any_text)
def test_a_slug_ignores_case_and_cannot_pass_for_two(label):
    """Class folders join slugs with underscores."""
    assert slug(label) == slug(label.casefold())
    assert re.fullmatch(r"[a-z0-9][a-z0-9-]*", slug(label))


@given(st.sets(st.text("ab1жд車丰", min_size=1, max_size=4), min_size=2), st.integers(0, 60))
def test_labels_that_differ_in_a_letter_get_different_folders(endings, shared):
    assert len({slug("x" * shared + ending) for ending in endings}) == len(endings)


def test_no_two_listed_families_share_a_folder():
    folders = Counter((slug(make), slug(model)) for make, model in FAMILIES)
    assert max(folders.values()) == 1


@given(any_text | st.sampled_from(["con", "NUL.1", "com1", "𝐀" * 64, "a.", "a\n"]))
def test_a_dataset_has_a_safe_folder_of_its_own_or_none(name):
    workspace = Workspace("/workspace")
    with suppress(UsageError):
        folder = workspace.dataset(name)
        assert (folder.parent, folder.name) == (workspace.datasets, name)
        assert is_safe_everywhere(name) and not name.startswith(".")


@given(
    st.sampled_from(["/home/", "C:\\Users\\", "\\\\server\\", "../"]),
    st.text(st.characters(exclude_characters="/\\"), min_size=1),
    st.text(st.characters(exclude_characters="/?#"), min_size=1),
)
def test_an_export_shows_no_local_folder_and_no_login(top, file, login):
    assert shareable(f"{top}{login}{top[-1]}{file}") == file
    assert shareable(f"https://{login}@dealer.example/@1.jpg") == "https://dealer.example/@1.jpg"
