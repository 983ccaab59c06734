"""`build`, and `build` again on a stock that has changed."""

import shutil

import vmmr_data
from vmmr_data.training.evaluation.storing import stored_evaluations


def test_next_months_build_says_how_the_new_model_compares(lot):
    def build(by="model"):
        lot.bring_in_drawings()
        options = vmmr_data.BuildOptions(balance=vmmr_data.BalanceOptions(by=by, crop=False))
        return vmmr_data.build(lot.workspace, lot.folder / "photos.csv", options)

    lot.add_cars("Kia", "Rio", 3, color="red")
    lot.add_cars("Ford", "Focus", 3, color="blue")
    for model in ("Fiesta", "Ranger", "Mondeo"):
        lot.add_cars("Ford", model, 1, color="blue")
    lot.bring_in()
    (lot.workspace.root / "vmmr.toml").write_text("[crop]\nmin_confidence = 0")  # no detector
    first = build()
    low, high = first.test.intervals["top1"]
    assert f"(95% interval {low:.1%} to {high:.1%}) on 4 test photos of 2 cars" in str(first)
    assert "Dropped  3 classes; `--by make` keeps more cars" in str(first)
    assert "Change" not in str(first)
    shutil.copytree(first.model.path, lot.workspace.model("june"))

    lot.add_cars("Ford", "Ranger", 2, first=1, color="blue")
    second = build()
    comparison = second.test.comparison
    assert comparison.classes["ford_ranger"].unknown_to == ["cars.previous"]
    assert f"Change   from cars.previous: {comparison.overall}" in str(second)
    assert f"both know: {comparison.shared}" in str(second)
    assert comparison in [own.comparison for own in stored_evaluations(second.model.path)]
    kept = vmmr_data.evaluate(lot.workspace, "cars", against="june").comparison
    assert kept.overall == comparison.overall

    unrelated = build(by="color")
    assert (unrelated.test.by, unrelated.test.comparison) == ("color", None)
