import pytest
from limits.table import stated

import vmmr_data
from vmmr_data import UsageError
from vmmr_data.core.files import slug
from vmmr_data.core.names import Names

RANGES = {
    "`--workers`": ("CleanOptions", "workers"),
    "`balance --target`": ("BalanceOptions", "target"),
    "`balance --size`": ("BalanceOptions", "size"),
    "`balance --bracket`": ("BalanceOptions", "bracket"),
    "`train --size`": ("TrainOptions", "size"),
    "`train --epochs`": ("TrainOptions", "epochs"),
    "`train --patience`": ("TrainOptions", "patience"),
    "`train --batch-size`": ("TrainOptions", "batch_size"),
    "`train --width`": ("TrainOptions", "width"),
    "`search --detect-rate`": ("SearchOptions", "detect_rate"),
    "`search --detect-size`": ("SearchOptions", "detect_size"),
}


def test_options():
    for limit, (kind, name) in RANGES.items():
        options, (least, most) = getattr(vmmr_data, kind), stated(limit)
        for value in (least, most):
            assert getattr(options(**{name: value}), name) == value
        for value in (least - 0.01, most + 1):
            with pytest.raises(UsageError, match=name):
                options(**{name: value})


def test_dense_layers():
    layers, width = stated("`train --dense`")
    assert len(vmmr_data.TrainOptions(dense=[width] * layers).dense) == layers
    for dense in ([width + 1], [1] * (layers + 1)):
        with pytest.raises(UsageError, match="dense"):
            vmmr_data.TrainOptions(dense=dense)


def test_titles():
    names, most = Names(), stated("a title, make, model or color")
    assert names.read_title("Kia Rio 2016".rjust(most)).year == 2016
    assert names.read_title("Kia Rio 2016".rjust(most + 1)).year is None
    assert [names.color("red".rjust(size, "*")) for size in (most, most + 1)] == ["red", None]


def test_descriptions():
    most = stated("a description for `query` or `search`")
    assert vmmr_data.query("a red Kia Rio".rjust(most)).targets[0].model == "Rio"
    with pytest.raises(UsageError, match="longer than 100,000"):
        vmmr_data.query("a red Kia Rio".rjust(most + 1))


def test_names_of_folders(tmp_path):
    workspace, most = vmmr_data.Workspace(tmp_path), stated("the name of a dataset or model")
    assert workspace.dataset("x" * most).name == "x" * most
    with pytest.raises(UsageError, match="up to 64"):
        workspace.dataset("x" * (most + 1))
    label = "x" * stated("a label in a folder's name")
    assert slug(label) == label
    assert slug(label + "a") != slug(label + "b")
    assert slug(label + "a").startswith(f"{label}-")
