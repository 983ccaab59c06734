"""The pictures of a model's training and scores."""

import base64
import io
import shutil
from dataclasses import replace

import numpy as np
import pytest
from answer_samples import answers_of, generated_answers
from PIL import Image

from vmmr_data.core.files import write_json
from vmmr_data.reporting.confusion import confusion_matrix
from vmmr_data.reporting.plots import axis_around, training_plots
from vmmr_data.training.evaluation.confusion import most_confused
from vmmr_data.training.evaluation.metrics import measure
from vmmr_data.training.evaluation.naming import Naming
from vmmr_data.training.evaluation.paired import differences
from vmmr_data.training.evaluation.results import Comparison
from vmmr_data.training.evaluation.storing import store


def evaluation_of(answers, workspace, split="test"):
    confused = most_confused(answers, Naming("model"), None, workspace.root)
    return replace(measure(answers, split, "model", "cars"), confused=confused)


def epoch(stage, loss, top1=0.5):
    return {"stage": stage, "epoch": 1, "loss": loss, "val_loss": loss + 1, "val_top1": top1}


def test_two_classes_get_a_labelled_matrix_and_photos_of_their_mistakes(balanced, report):
    classes = [{"make": "Kia", "model": "Rio"}, {"make": "Skoda", "model": "Octavia"}]
    truth, given = [0, 0, 0, 1, 1], [0, 1, 1, 1, 1]
    answers = answers_of([classes[n] for n in truth], classes, np.eye(2)[given])
    for answer, file in zip(answers, sorted(balanced.dataset("cars").rglob("*.jpg")), strict=False):
        answer.case.file = file
    store(balanced.model("cars"), evaluation_of(answers, balanced))
    write_json(balanced.model("cars") / "history.json", [epoch("head", 2), epoch("all", 1)])
    page = report()
    assert page.texts(".matrix tr")[1:] == ["kia_rio 1 2", "skoda_octavia 2"]
    assert page.texts(".matrix .wrong") == ["2"]
    assert page.texts(".pair > p") == ["kia_rio taken for skoda_octavia 2 photos of 2 cars"]
    assert len(page.texts(".pair img")) == 3
    assert "Top-1 5 60.0% 23.1%–88.2%" in page.texts(".estimates tr")
    assert len(page.texts(".plot")) == 4
    assert {"head", "all"} <= set(page.texts("#training text"))
    answers[1].case.file.unlink()
    assert len(report().texts(".pair img")) == 2


def test_two_thousand_classes_give_a_small_page(balanced, report):
    store(balanced.model("cars"), evaluation_of(generated_answers(2000, 4000), balanced))
    page = report()
    assert page.summary.path.stat().st_size < 300_000
    assert len(page.texts(".matrix tr")) == 21
    assert "All 2,000 classes in alphabetical order, 8 to a square" in page.text(".overview")


def test_the_map_puts_actual_classes_down_and_mistakes_in_red():
    counts = {f"c{n:02}": {f"c{n:02}": 5} for n in range(30)} | {"c02": {"c25": 1}}
    matrix = confusion_matrix(counts)
    pixels = np.asarray(Image.open(io.BytesIO(base64.b64decode(matrix.overview.png))))
    assert np.argwhere(pixels[..., 3] & (pixels[..., 0] > pixels[..., 2])).tolist() == [[2, 25]]
    assert np.count_nonzero(pixels[..., 3]) == 30
    assert [(row.name, row.cells) for row in matrix.rows] == [("c02", [0, 1]), ("c25", [0, 5])]


def test_curves_survive_one_epoch_and_a_diverged_loss():
    assert [len(plot.lines["val"]) for plot in training_plots([epoch("all", 0, 1)])] == [1, 1]
    loss, _ = training_plots([epoch("all", 2), epoch("all", float("nan")), epoch("all", 0)])
    assert loss.points(loss.lines["train"]) == "66.7,66.7 333.3,200.0"
    assert training_plots([]) == []
    ticks = axis_around("", [0.61, 0.97], percent=True).ticks
    assert [label for _, label in ticks] == ["60%", "70%", "80%", "90%", "100%"]


def test_a_comparison_outlives_a_plain_run_and_is_marked_when_stale(balanced, report, caplog):
    new, old = generated_answers(3, 120), generated_answers(3, 120, skill=0)
    found = differences({"cars": new, "old": old})
    compared = Comparison("old", "gone", "model", *found, left_out={}, warnings=[])
    store(balanced.model("cars"), replace(evaluation_of(new, balanced), comparison=compared))
    store(balanced.model("cars"), evaluation_of(new, balanced))
    page = report()
    assert ": better" in page.text("#comparison-1")
    assert len(page.texts("#comparison-1 .good")) == 3
    assert "replaced or removed" in page.text("#comparison-1 .warning")
    (balanced.model("cars") / "evaluations" / "test.json").write_text("{}")
    assert not report().texts("#evaluation-1")
    assert "damaged curves or scores" in caplog.text


@pytest.mark.skipif(not shutil.which("chromium"), reason="no chromium on PATH")
def test_names_stay_text_and_the_page_fits_a_phone(balanced, report):
    playwright = pytest.importorskip("playwright.sync_api")
    markup = "\"'></svg><script>ran=1</script>" + "W" * 80
    answers = generated_answers(30, 200, skill=3)
    answers[0].case.source = markup
    evaluation = replace(evaluation_of(answers, balanced, "outside"), origin=markup)
    store(balanced.model("cars"), replace(evaluation, warnings=[markup]))
    write_json(balanced.model("cars") / "history.json", [epoch(markup, 2), epoch("all", 1)])
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(bypass_csp=True, viewport={"width": 360, "height": 700})
        page.goto(report().summary.path.as_uri())
        assert page.locator("script").count() == 0
        assert page.inner_text("#evaluation-1").count(markup) == 3
        assert page.evaluate("document.documentElement.scrollWidth") == 360
