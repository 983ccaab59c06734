import json
import runpy
from pathlib import Path

import pytest

from vmmr_data.spiders import reading

BENCHMARK = Path(__file__).parents[2] / "benchmarks" / "page_reading.py"


@pytest.fixture(scope="module")
def scores(real_data):
    return runpy.run_path(str(BENCHMARK))["score_pages"](real_data / "pages")


@pytest.fixture(scope="module")
def expected(real_data):
    lines = (real_data / "pages" / "expected.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def test_every_fact_and_list_is_right(scores, expected):
    assert len(scores) == len(expected)
    assert {score.file: score.faults for score in scores if score.faults} == {}


def test_gallery_recall_and_precision(scores):
    adverts = [score for score in scores if score.kind == "detail"]
    right = sum(score.right for score in adverts)
    assert right >= 0.99 * sum(score.expected for score in adverts)
    assert right >= 0.99 * sum(score.found for score in adverts)


def test_the_shipped_profile_on_its_sites_pages(read, real_data, expected):
    rows = [row for row in expected if row["file"].startswith("aaaauto")]
    advert, listed = (
        read((real_data / "pages" / row["file"]).read_text("utf-8"), row["url"], bare=True)
        for row in rows
    )
    for fact in ("make", "model", "year", "color"):
        assert (getattr(advert, fact), advert.origins[fact]) == (rows[0][fact], "profile")
    assert len(advert.photos) == rows[0]["n_photos"]
    assert len(listed.listings) == rows[1]["n_listings"]
    assert listed.next_page.endswith("?page=2")


def test_the_generic_reader_names_none_of_the_sites(expected):
    folder = Path(reading.__file__).parent
    source = "".join(path.read_text("utf-8") for path in folder.glob("*.*")).lower()
    assert [row["file"] for row in expected if row["file"].rpartition("-")[0] in source] == []
