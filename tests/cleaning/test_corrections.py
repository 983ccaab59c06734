import json
import time

import pytest
from samples import drawn_car, reasons

import vmmr_data


@pytest.fixture
def photos(lot):
    lot.add_cars("Kia", "Rio", 1, year=2016, color="rot")
    lot.add("broken", b"no photo")
    return lot.clean()


def test_a_person_outranks_the_source_and_the_model_through_reruns(lot, photos, cli):
    cli("set", "Rio0", "--make", "vw", "--model", "golf plus", "--color", "Blau")
    cli("set", photos["Rio0-0"]["id"], "--view", "exterior")
    photo = lot.clean(min_side=100)["Rio0-0"]
    labels = [photo[key] for key in ("make", "model", "year", "color", "color_source", "status")]
    assert labels == ["Volkswagen", "Golf", 2016, "blue", "person", "kept"]
    assert photo["path"].startswith("raw/volkswagen/golf/2016/")
    assert (lot.workspace.root / photo["path"]).is_file()
    assert not (lot.workspace.root / "raw/kia").exists()


def test_every_decision_names_its_author(photos, cli):
    lines = cli("list", "--decisions", "--listing", "Rio0").stdout.splitlines()
    decisions = json.loads(lines[0])["decisions"]
    assert decisions["make"] == {"by": "source", "value": "Kia", "reason": "stated", "score": None}
    assert (decisions["view"]["by"], decisions["view"]["reason"]) == ("model", "resnet18")
    assert decisions["view"]["score"] < 0


def test_a_verdict_can_be_reversed_and_the_reversal_withdrawn(lot, photos):
    vmmr_data.correct(lot.workspace, "Rio0", status="kept")
    assert reasons(lot.clean()) == {"Rio0-0": None, "Rio0-1": None, "broken": "corrupt"}
    vmmr_data.correct(lot.workspace, "Rio0", reset=True)
    assert lot.photos() == photos


def test_rejecting_a_best_copy_frees_its_copy_in_another_listing(lot):
    lot.add("large", drawn_car(1))
    lot.add("small", drawn_car(1).reduce(2))
    lot.bring_in_drawings()
    vmmr_data.correct(lot.workspace, "large", status="rejected")
    assert reasons(lot.clean()) == {"large": "manual", "small": None}


def test_a_repost_does_not_bring_a_rejected_picture_back(lot):
    for car in (1, 2):
        lot.add(f"old{car}", drawn_car(car), make="Kia", model="Rio")
    lot.bring_in_drawings()
    vmmr_data.correct(lot.workspace, ["old1", "old2"], status="rejected")
    time.sleep(1.1)  # the catalog counts whole seconds
    lot.add("repost", drawn_car(1).reduce(2), make="Kia", model="Rio")
    lot.add("corrected", drawn_car(2), make="Kia", model="Ceed")
    lot.bring_in_drawings()
    verdicts = {"old1": "manual", "old2": "manual", "repost": "duplicate", "corrected": None}
    assert reasons(lot.clean()) == verdicts
    vmmr_data.correct(lot.workspace, "repost", status="kept")
    assert reasons(lot.clean()) == verdicts | {"repost": None}


def test_a_larger_repost_does_not_undo_a_corrected_view(lot):
    lot.add("old", drawn_car(1).reduce(2))
    lot.bring_in_drawings()
    lot.add("repost", drawn_car(1))
    assert reasons(lot.clean()) == {"old": None, "repost": "duplicate"}


@pytest.mark.parametrize(
    ("ids", "values", "cause"),
    [
        (["Rio0", "nobody"], {"year": 2017}, "no photo or listing 'nobody'"),
        (["Rio0"], {"year": 2017, "color": "shiny"}, "color must be one of"),
        (["Rio0"], {"year": "soon"}, "year must be a year"),
        (["Rio0"], {}, "say what to set"),
    ],
)
def test_a_wrong_correction_changes_nothing(lot, photos, ids, values, cause):
    with pytest.raises(vmmr_data.VmmrError, match=cause):
        vmmr_data.correct(lot.workspace, ids, **values)
    assert lot.photos() == photos


def test_a_corrupt_file_cannot_be_kept(lot, photos):
    with pytest.raises(vmmr_data.VmmrError, match="corrupt"):
        vmmr_data.correct(lot.workspace, photos["broken"]["id"], status="kept")
