"""Each stage is stopped at a step drawn by chance, and then run again."""

import random
import signal
from pathlib import Path

import pytest
from faults.mishaps import ctrl_c, fill_disk, kill, run
from faults.stages import STAGES, command, follow_repairs

import vmmr_data
from vmmr_data.training.loop.checkpoints import Checkpoint

# What a stopped run may leave behind. None of it passes for a whole output.
HARMLESS = {"leftover", "stray", "unnamed", "forgetting"}


def stop(story, stage, root, mishap, step):
    outcome = run(story.before(stage, root), story.arguments(stage), mishap, step)
    assert "Traceback" not in outcome.stderr
    return outcome


def drawn_step(story, stage, seed):
    """Not the last one, after which nothing is left to go wrong."""
    steps, _ = story.undisturbed(stage)
    return random.Random(f"{stage} {seed}").randrange(max(len(steps) - 1, 1))


def assert_nothing_looks_whole(stage, root):
    if (root / "raw").exists():
        kinds = {problem.kind for problem in vmmr_data.check(root).problems}
        assert kinds <= HARMLESS | ({"dataset"} if stage == "forget" else set())


@pytest.mark.parametrize("stage", STAGES)
@pytest.mark.parametrize(("mishap", "status"), [(kill, -signal.SIGKILL), (ctrl_c, 130)])
def test_a_rerun_finishes_what_a_signal_cut_off(story, root, stage, mishap, status):
    outcome = stop(story, stage, root, mishap, drawn_step(story, stage, status))
    assert outcome.status == status, outcome
    assert_nothing_looks_whole(stage, root)
    story.finish(stage, root)


@pytest.mark.parametrize("stage", STAGES)
def test_a_full_disk_is_named_and_a_rerun_finishes(story, root, stage):
    outcome = stop(story, stage, root, fill_disk, drawn_step(story, stage, "full"))
    line = outcome.stderr.splitlines()[-1]
    assert (outcome.status, outcome.stderr.count("error: ")) == (1, 1), outcome
    assert line.startswith("error: ")
    assert "disk is full" in line or "File too large" in line
    assert str(root) in line
    assert_nothing_looks_whole(stage, root)
    story.finish(stage, root)


def renames(story, stage):
    steps, _ = story.undisturbed(stage)
    return [n for n, step in enumerate(steps) if step.startswith("os.rename")]


@pytest.mark.parametrize("last", [1, 2, 3])
def test_a_dataset_that_is_killed_as_it_takes_its_name_keeps_its_flags(story, root, last):
    stop(story, "balance anew", root, kill, renames(story, "balance anew")[-last])
    assert vmmr_data.balance_options(root, "cars").target == (8 if last == 1 else 7)
    story.finish("balance anew", root)


@pytest.mark.parametrize("stage", ["balance anew", "train anew"])
def test_the_check_says_how_to_give_a_cut_off_folder_its_name(story, root, stage):
    stop(story, stage, root, kill, renames(story, stage)[-1])
    [problem] = vmmr_data.check(root).problems
    assert problem.kind == "unnamed"
    follow_repairs(root, [problem])
    story.finish(stage, root)


def test_a_photo_is_found_after_a_killed_move_and_another_correction(story, root):
    stop(story, "set", root, kill, renames(story, "set")[-1])
    command(root, *story.arguments("set"), "--year", "2002")
    assert vmmr_data.check(root).ok
    assert {file.parent.name for file in root.glob("raw/**/*.jpg")} == {"2002"}


def test_forget_takes_what_a_killed_balance_left(story, root):
    stop(story, "balance anew", root, kill, renames(story, "balance anew")[0] - 1)
    assert list(root.glob("datasets/.cars.part/*/*/*.jpg"))
    story.finish("forget", root)


def test_the_check_finds_a_forget_that_was_cut_off(story, root):
    steps, _ = story.undisturbed("forget")
    first = next(n for n, step in enumerate(steps) if step.startswith("os.remove /raw"))
    stop(story, "forget", root, kill, first + 1)
    [problem] = vmmr_data.check(root).problems
    follow_repairs(root, [problem])
    assert problem.kind == "forgetting"
    assert vmmr_data.check(root).ok
    story.finish("forget", root)


def test_the_version_before_is_never_seen_half_deleted(story, root):
    third = ["balance", "cars", "--target", "9"]
    steps = run(story.after("balance anew", root.with_name("trial")), third).steps
    removals = [n for n, step in enumerate(steps) if step.startswith("os.remove")]
    run(story.after("balance anew", root), third, kill, removals[len(removals) // 2])
    assert [problem.paths for problem in vmmr_data.check(root).problems] == [["datasets/.cars.old"]]
    assert vmmr_data.balance(root, "cars").outcome == "unchanged"
    assert vmmr_data.check(root).ok


def test_a_rerun_removes_the_checkpoint_of_a_training_that_had_ended(story, root, monkeypatch):
    story.after("balance", root)
    options = vmmr_data.TrainOptions("finetune", backbone="resnet18", size=32, epochs=1)
    with monkeypatch.context() as patch:
        patch.setattr(Checkpoint, "is_due", True)
        patch.setattr(Path, "unlink", lambda *_, **__: None)
        vmmr_data.train(root, "cars", options)
    [problem] = vmmr_data.check(root).problems
    follow_repairs(root, [problem])
    assert (problem.kind, vmmr_data.check(root).ok) == ("checkpoint", True)
