import numpy as np
import pytest
from PIL import Image, ImageDraw
from samples import drawn_car, encoded

import vmmr_data
from vmmr_data.curation.cleaning import backbones
from vmmr_data.curation.cleaning.views import fit_svm


def test_stanfords_tight_crops_are_exteriors(lot, real_data):
    """No shipped head was fitted on Stanford's test photos."""
    for file in sorted(real_data.glob("stanford/test/*"))[::10]:
        lot.add(file.stem, file)
    assert np.mean([photo["view"] == "exterior" for photo in lot.clean().values()]) >= 0.99


@pytest.mark.parametrize("backbone", ["resnet18", "resnet50"])
def test_each_view_gets_its_verdict(lot, dealer_rows, backbone):
    for view in ("exterior", "interior", "detail"):
        lot.add(view, [row["file"] for row in dealer_rows if row["view"] == view][-1])
    card = Image.new("RGB", (800, 600), (225, 228, 232))
    ImageDraw.Draw(card).text((90, 250), "Pictures to follow", (90, 90, 90), font_size=72)
    lot.add("card", card)
    photos = lot.clean(backbone=backbone)
    assert {name: (p["view"], p["status"], p["score"] > 0) for name, p in photos.items()} == {
        "exterior": ("exterior", "kept", True),
        "interior": ("interior", "rejected", False),
        "detail": ("detail", "rejected", False),
        "card": ("detail", "rejected", False),
    }


def test_example_folders_teach_the_filter_and_it_forgets_nothing(lot, exteriors, tmp_path):
    examples = tmp_path / "examples" / "Exteriors"
    examples.mkdir(parents=True)
    for seed in range(12):
        (examples / f"{seed}.jpg").write_bytes(encoded(drawn_car(seed)))
    lot.add("drawn", drawn_car(99))
    lot.add("real", exteriors[0])
    assert lot.clean()["drawn"]["view"] == "detail"
    assert vmmr_data.fit_views(lot.workspace, examples.parent).right_after == 12
    assert [photo["view"] for photo in lot.clean().values()] == ["exterior"] * 2


def test_corrections_teach_the_filter(lot):
    for seed in range(8):
        lot.add(f"car{seed}", drawn_car(seed))
    ids = [photo["id"] for photo in lot.clean().values()]
    vmmr_data.correct(lot.workspace, ids[:6], view="exterior")
    vmmr_data.fit_views(lot.workspace)
    assert {photo["view"] for photo in lot.clean().values()} == {"exterior"}


def test_examples_in_a_wrongly_named_folder_are_refused(workspace, tmp_path):
    (tmp_path / "examples/outside").mkdir(parents=True)
    (tmp_path / "examples/outside/1.jpg").write_bytes(encoded(drawn_car(1)))
    with pytest.raises(vmmr_data.VmmrError, match="outside is not a folder named exterior"):
        vmmr_data.fit_views(workspace, tmp_path / "examples")


def test_the_svm_is_scikit_learns():
    from sklearn.svm import LinearSVC

    chance = np.random.default_rng(0)
    inputs = chance.normal(size=(300, 20))
    positive = inputs[:, 0] + chance.normal(size=300) > 0
    theirs = LinearSVC(C=0.05, fit_intercept=False, tol=1e-8).fit(inputs, positive).coef_[0]
    assert fit_svm(inputs, positive, np.zeros(20), 0.05) == pytest.approx(theirs, abs=1e-3)


@pytest.mark.parametrize(("name", "least_cosine"), [("resnet18", 0.97), ("resnet50", 0.9999)])
def test_the_graph_computes_timms_features(name, least_cosine, exteriors):
    import timm
    import torch

    look, pixels = backbones.LOOKS[name][0], np.asarray(Image.open(exteriors[0]))
    ours = backbones.load_backbone(name, "cpu").features(look, pixels).astype(float) ** 2
    network = timm.create_model(f"{name}.a1_in1k", pretrained=True, features_only=True).eval()
    scaled = backbones.resize_for(look, pixels) / 255
    scaled = (scaled - timm.data.IMAGENET_DEFAULT_MEAN) / timm.data.IMAGENET_DEFAULT_STD
    with torch.inference_mode():
        layers = network(torch.tensor(scaled).float().permute(2, 0, 1)[None])[2:]
    theirs = np.concatenate([layer.mean((2, 3))[0] for layer in layers])
    assert ours @ theirs / np.linalg.norm(ours) / np.linalg.norm(theirs) > least_cosine
