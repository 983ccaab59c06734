import json
import os
import subprocess
import sys

import pytest

import vmmr_data
from vmmr_data import TrainOptions, VmmrError

TWO_STAGES = [
    *("--dataset", "cars", "--recipe", "fdlsr-resnet50", "--backbone", "resnet18", "--size", "48"),
    *("--epochs", "2", "--batch-size", "16", "--dense", "64", "--dropout", "0.2"),
    *("--optimizer", "adam", "--classifier", "fc"),
]
# The real command, with a checkpoint after every tenth step.
EAGER = (
    "from itertools import count; from vmmr_data.training.loop.checkpoints import Checkpoint; "
    "Checkpoint.is_due = property(lambda _, steps=count(): next(steps) % 10 == 0); "
    "from vmmr_data.cli.app import main; main()"
)
SMALL = {"backbone": "resnet18", "size": 32}


def stored(workspace, name, file="network.safetensors"):
    return (workspace.model(name) / file).read_bytes()


def test_a_killed_run_ends_exactly_as_a_whole_one(cars, cli):
    cli("train", "whole", *TWO_STAGES)
    command = [sys.executable, "-c", EAGER, "train", "cut", "-w", cars.root, *TWO_STAGES]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if "Epoch 1 of 2 (last block)" in line)
        process.kill()
    assert not cars.model("cut").exists()
    assert "Resuming at epoch" in cli("train", "cut", *TWO_STAGES, "--workers", "1").stderr
    assert stored(cars, "cut") == stored(cars, "whole")
    assert stored(cars, "cut", "history.json") == stored(cars, "whole", "history.json")
    assert not list(cars.models.glob(".checkpoints/*.safetensors"))


def test_two_processes_train_one_model_under_torchrun(cars):
    process = subprocess.run(
        [
            *(sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2"),
            *("--rdzv-backend", "c10d", "--rdzv-endpoint", "127.0.0.1:0"),
            *("--local-addr", "127.0.0.1", "-m", "vmmr_data", "train", "shared", "--json"),
            *("--workspace", cars.root, *TWO_STAGES, "--lr", "0.001"),
        ],
        env={**os.environ, "GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert process.returncode == 0, process.stderr
    assert process.stderr.count("Epoch 1 of 2 (head)") == 1
    top1 = json.loads(process.stdout)["validation"]["top1"]
    best = max(epoch["val_top1"] for epoch in json.loads(stored(cars, "shared", "history.json")))
    assert top1 > 0.35
    assert top1 == pytest.approx(best, abs=0.02)  # both halves of val saw the same weights


def test_it_stops_early_and_keeps_its_best_epoch(cars):
    options = TrainOptions("thesis-resnet50", epochs=50, patience=1, **SMALL)
    summary = vmmr_data.train(cars, "cars", options)
    scores = [epoch["val_top1"] for epoch in json.loads(stored(cars, "cars", "history.json"))]
    assert len(scores) < 50
    assert summary.validation.top1 == pytest.approx(max(scores), abs=0.02)


def test_the_seed_decides_the_weights(cars):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        vmmr_data.train(cars, name, TrainOptions("finetune", "cars", epochs=1, seed=seed, **SMALL))
    assert stored(cars, "a") == stored(cars, "b") != stored(cars, "c")


def test_a_run_that_diverges_leaves_the_earlier_model(cars):
    vmmr_data.train(cars, "cars", TrainOptions("finetune", epochs=1, **SMALL))
    before = stored(cars, "cars")
    with pytest.raises(VmmrError, match="lower --lr"):
        vmmr_data.train(cars, "cars", TrainOptions("thesis-resnet50", lr=100, **SMALL))
    assert stored(cars, "cars") == before
