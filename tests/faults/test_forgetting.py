"""Outside the catalog's list of what is barred, nothing names a forgotten source."""

import pytest
from faults.mishaps import kill, run
from faults.stages import command, files
from pyarrow import parquet

import vmmr_data
from vmmr_data.training.loop.checkpoints import Checkpoint


def mentions(root, address):
    def text(file):
        is_table = file.suffix == ".parquet"
        return str(parquet.read_table(file).to_pylist()).encode() if is_table else file.read_bytes()

    return {path for path, file in files(root).items() if address.encode() in text(file)}


def test_no_model_or_evaluation_keeps_a_forgotten_address(story, root):
    story.after("train anew", root)
    for split in ("train", "test"):
        vmmr_data.evaluate(root, "cars", split=split, keep_seen=True)
    before = mentions(root, story.site.url)
    assert {"models/cars/trained_on.parquet", "models/cars/evaluations/train.json"} <= before
    command(root, *story.arguments("forget"))
    assert mentions(root, story.site.url) == {"catalog.sqlite"}
    assert vmmr_data.check(root).ok


def test_a_checkpoint_goes_only_with_its_own_dataset(story, root, monkeypatch):
    write = Checkpoint.write

    def write_and_stop(*given):
        write(*given)
        raise KeyboardInterrupt

    monkeypatch.setattr(Checkpoint, "write", write_and_stop)
    monkeypatch.setattr(Checkpoint, "is_due", True)
    story.after("balance", root)
    command(root, "set", f"{story.site.url}/car/0", "--status", "rejected")
    command(root, "balance", "sound")
    for name in ("cars", "sound"):
        options = vmmr_data.TrainOptions("finetune", backbone="resnet18", size=32)
        with pytest.raises(KeyboardInterrupt):
            vmmr_data.train(root, name, options)
    vmmr_data.forget(root, f"{story.site.url}/car/0")
    [problem] = vmmr_data.check(root).problems
    assert (problem.kind, problem.paths) == (
        "checkpoint",
        ["models/.checkpoints/sound.safetensors"],
    )


def test_photos_that_are_let_in_again_return_to_their_dataset(story, root):
    vmmr_data.forget(story.after("balance", root), "Kia1")
    vmmr_data.allow_again(root, "Kia1")
    for stage in ("import", "set", "label"):
        command(root, *story.arguments(stage))
    assert vmmr_data.balance(root, "cars").outcome != "unchanged"
    assert "Kia1" in parquet.read_table(root / "datasets/cars/manifest.parquet")["car"].to_pylist()


def test_a_dataset_without_its_manifest_cannot_keep_forgotten_photos(story, root):
    (story.after("balance", root) / "datasets/cars/manifest.parquet").unlink()
    with pytest.raises(vmmr_data.VmmrError, match="remove that dataset first"):
        vmmr_data.forget(root, "Kia1")


def test_a_forget_that_is_killed_in_the_mark_of_an_export_is_finished(story, root):
    steps, _ = story.undisturbed("forget")
    step = next(n for n, step in enumerate(steps) if step.endswith("/files.txt"))
    run(story.before("forget", root), story.arguments("forget"), kill, step + 1)
    assert list(root.glob("exports/*/.vmmr-export/photos.txt"))
    story.finish("forget", root)
