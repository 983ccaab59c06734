"""The recipes that train a network: the loop, and what is fitted after it."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from vmmr_data.core.pretrained import choose_device
from vmmr_data.core.workspace import Workspace
from vmmr_data.training.classifiers import fit_classifiers
from vmmr_data.training.heads import Examples, Head
from vmmr_data.training.lessons import Lessons, Part
from vmmr_data.training.loop.checkpoints import Checkpoint
from vmmr_data.training.loop.epochs import Loop
from vmmr_data.training.loop.feed import Feed
from vmmr_data.training.loop.ranks import Ranks, joined
from vmmr_data.training.networks.losses import MISSING
from vmmr_data.training.networks.network import Network
from vmmr_data.training.networks.trunks import new_trunk
from vmmr_data.training.options import TrainOptions
from vmmr_data.training.recipes import Recipe
from vmmr_data.training.runners import Outputs, TorchRunner, run_on_files
from vmmr_data.training.teaching import Targets, head_colors, targets_of, teacher_targets

_LEAST_YEAR_ERROR = 0.5
_ENOUGH_TO_GROW = 3000  # with fewer images, small pictures save little time and cost accuracy


class Tuned(NamedTuple):
    network: Network
    colors: list[str]
    history: list[dict[str, Any]]
    val_targets: Targets


def finetune(
    workspace: Workspace,
    lessons: Lessons,
    options: TrainOptions,
    checkpoint: tuple[Path, str],
    ranks: Ranks,
) -> Tuned:
    recipe = options.settings()
    with joined(ranks, choose_device(options.device)) as device, torch.random.fork_rng([]):
        if not ranks.leads:
            ranks.wait()  # and then finds the weights and the teacher's features cached
        torch.manual_seed(recipe.seed)
        trunk, colors = new_trunk(recipe), head_colors(lessons, recipe)
        takes_one_size = "img_size" in trunk.blueprint["arguments"]  # as a transformer does
        if takes_one_size or len(lessons.train.files) < _ENOUGH_TO_GROW:
            recipe = replace(recipe, first_scale=1)
        train, val = (targets_of(part, lessons.classes, colors) for part in lessons[1:])
        imitated = 0
        if recipe.distill:
            train |= teacher_targets(workspace, lessons, options)
            imitated = train["teacher_features"].shape[1]
        if ranks.leads:
            ranks.wait()
        torch.manual_seed(recipe.seed)  # loading a teacher draws numbers, and a cached one none
        dated = train["years"] != MISSING
        network = Network(trunk, recipe, lessons.classes, len(colors), bool(dated.any()), imitated)
        if network.cascade and dated.any():
            years, classes = (torch.from_numpy(train[k][dated]) for k in ("years", "classes"))
            network.cascade.centre_years(years, classes)
        feeds = (
            Feed(lessons.train.files, train, options.workers),
            Feed(lessons.val.files, val, options.workers),
        )
        history = Loop(network, recipe, feeds, Checkpoint(*checkpoint), device, ranks).run()
    if recipe.distill:
        del network.heads["imitation"]
    return Tuned(network, colors, history, val)


class Judged(NamedTuple):
    """`val`: the finished network's outputs. `compared`: each classifier's top-1 there."""

    val: Outputs
    head: Head | None
    compared: dict[str, float]


def judge(tuned: Tuned, lessons: Lessons, recipe: Recipe, options: TrainOptions) -> Judged:
    runner = TorchRunner(tuned.network, options.device, recipe.mixed_precision)

    def outputs(part: Part) -> Outputs:
        wanted = ["logits", "colors", "years", *(["features"] if recipe.classifier else [])]
        batches = [
            {name: batch[name] for name in wanted if name in batch}
            for batch in run_on_files(runner, part.files, recipe.size, options.workers)
        ]
        return {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}

    val, years = outputs(lessons.val), tuned.val_targets["years"]
    if tuned.network.cascade and "years" in val and (dated := years != MISSING).any():
        error = np.sqrt(np.square(val["years"] - years)[dated].mean())
        tuned.network.cascade.year_error.fill_(max(float(error), _LEAST_YEAR_ERROR))
        val = outputs(lessons.val)
    if not recipe.classifier:
        return Judged(val, None, {})
    train = lessons.train
    heads = fit_classifiers(Examples(outputs(train)["features"], train.truth, train.cars))
    logits = {"fc": val["logits"]} | {k: head.logits(val["features"]) for k, head in heads.items()}
    compared = {k: float(np.mean(own.argmax(1) == lessons.val.truth)) for k, own in logits.items()}
    val["logits"] = logits[recipe.classifier].astype(np.float32)
    return Judged(val, heads.get(recipe.classifier), compared)
