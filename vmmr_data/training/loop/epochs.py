"""Stages, epochs and steps. Every random choice follows from the seed and the position."""

import math
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.parallel import DistributedDataParallel

from vmmr_data.core.errors import VmmrError
from vmmr_data.core.files import digest
from vmmr_data.core.pretrained import mixed_type
from vmmr_data.core.progress import expect, log
from vmmr_data.training.loop import checkpoints
from vmmr_data.training.loop.feed import Batch, Feed
from vmmr_data.training.loop.ranks import Ranks
from vmmr_data.training.loop.schedules import learning_rate, new_optimizer, picture_size
from vmmr_data.training.networks.losses import loss_of, weight_groups
from vmmr_data.training.networks.network import Network
from vmmr_data.training.recipes import Recipe, Stage

_STAGE_NAMES = {None: "whole network", 0: "head", 1: "last block"}
_STEPS_TO_TIME = 3
_COPIES_ON_DISK = 5  # of the weights: the model, and in the checkpoint the rest


class Loop:
    def __init__(
        self,
        network: Network,
        recipe: Recipe,
        feeds: tuple[Feed, Feed],
        checkpoint: checkpoints.Checkpoint,
        device: torch.device,
        ranks: Ranks,
    ) -> None:
        self._network = network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._recipe, self._checkpoint = recipe, checkpoint
        self._device, self._ranks = device, ranks
        self._train, self._val = feeds
        self._type = mixed_type(device, network) if recipe.mixed_precision else torch.float32
        self._scaler = torch.amp.GradScaler(device.type, enabled=self._type == torch.float16)
        self._at, self._saved = checkpoint.read()
        self._best = self._saved.get("best", {})
        if len(self._train) < 2 * ranks.size:
            raise VmmrError(f"{ranks.size} processes need {2 * ranks.size} training images")

    def run(self) -> list[dict[str, Any]]:
        """Leave the network at its best epoch, and return the history."""
        at = self._at
        if self._saved:
            self._network.load_state_dict(self._saved["network"])
            self._scaler.load_state_dict(at.scaler)
            self._tell("Resuming at epoch %d, step %d", len(at.history) + 1, at.step + 1)
        for stage in self._recipe.stages[at.stage :]:
            self._run_stage(stage)
            self._network.load_state_dict(self._best)
            at.stage, at.epoch, at.epochs_since_best = at.stage + 1, 0, 0
        return at.history

    def _run_stage(self, stage: Stage) -> None:
        at, recipe = self._at, self._recipe
        self._network.trunk.learn_last(stage.blocks)
        self._optimizer = new_optimizer(weight_groups(self._network, recipe), recipe)
        checkpoints.restore_optimizer(self._optimizer, self._saved.pop("optimizer", {}))
        self._steps_timed = 0
        forward: Callable[[Tensor], dict[str, Tensor]] = self._network
        if self._ranks.size > 1:
            forward = DistributedDataParallel(self._network, find_unused_parameters=True)
        name = _STAGE_NAMES.get(stage.blocks, f"last {stage.blocks} blocks")
        while at.epoch < stage.epochs and not 0 < recipe.patience <= at.epochs_since_best:
            size = picture_size(recipe, stage, at.epoch)
            loss = self._run_epoch(stage, forward, size)
            val_loss, top1 = self._validate(size)
            if not math.isfinite(loss + val_loss):
                raise VmmrError("the loss grew without bound; try a lower --lr")
            if size == recipe.size:
                # Exact years are too seldom hit to show that a regression improves.
                self._keep_if_best((0 if self._network.cascade else top1, -val_loss))
            at.epoch, at.step, at.loss = at.epoch + 1, 0, 0
            scores = {"loss": loss, "val_loss": val_loss, "val_top1": top1}
            at.history.append({"stage": name, "epoch": len(at.history) + 1, **scores})
            self._tell(
                "Epoch %d of %d (%s): loss %.3f, val top-1 %.1f%%",
                *(at.epoch, stage.epochs, name, loss, 100 * top1),
            )

    def _run_epoch(
        self, stage: Stage, forward: Callable[[Tensor], dict[str, Tensor]], size: int
    ) -> float:
        at, recipe, (rank, processes) = self._at, self._recipe, self._ranks
        epoch = len(at.history)
        order = np.random.default_rng([recipe.seed, epoch]).permutation(len(self._train))
        # The remainder is spread over the batches: one of a single photo would break normalization.
        steps = max(len(order) // max(recipe.batch_size, 2 * processes), 1)
        own = [batch[rank::processes] for batch in np.array_split(order, steps)][at.step :]
        self._network.train()
        for batch in self._train.batches(own, size, f"Epoch {at.epoch + 1}", (recipe, epoch)):
            start = time.perf_counter()
            torch.manual_seed(int(digest(recipe.seed, epoch, at.step, rank), 16))
            for group in self._optimizer.param_groups:
                group["lr"] = learning_rate(recipe, stage, at.epoch, (at.step + 0.5) / steps)
            loss = self._loss(forward, batch, recipe.smoothing)[0]
            self._scaler.scale(loss).backward()  # type: ignore[no-untyped-call]
            if recipe.longest_gradient:
                self._scaler.unscale_(self._optimizer)
                torch.nn.utils.clip_grad_norm_(self._network.parameters(), recipe.longest_gradient)
            self._scaler.step(self._optimizer)
            self._scaler.update()
            self._optimizer.zero_grad()
            at.step, at.loss = at.step + 1, at.loss + loss.item()
            if self._ranks.leads:
                self._after_step(stage, (time.perf_counter() - start) * steps / size**2)
        return (
            self._ranks.total(torch.tensor([at.loss], device=self._device))[0] / processes / steps
        )

    def _loss(
        self, forward: Callable[[Tensor], dict[str, Tensor]], batch: Batch, smoothing: float
    ) -> tuple[Tensor, Tensor]:
        """The loss, and how many photos got their class."""
        targets = {name: own.to(self._device) for name, own in batch[1].items()}
        with torch.autocast(self._device.type, self._type, self._type != torch.float32):
            outputs = forward(batch[0].to(self._device))
        right = (outputs["logits"].argmax(1) == targets["classes"]).sum()
        return loss_of(outputs, targets, self._network, smoothing), right

    def _after_step(self, stage: Stage, epoch_seconds_per_pixel: float) -> None:
        self._steps_timed += 1
        if self._steps_timed == _STEPS_TO_TIME:
            sizes = (
                picture_size(self._recipe, stage, n) for n in range(self._at.epoch, stage.epochs)
            )
            weights = sum(own.nbytes for own in self._network.parameters())
            seconds = epoch_seconds_per_pixel * sum(size**2 for size in sizes)
            expect("This stage, unless it stops early", seconds, _COPIES_ON_DISK * weights)
        if self._checkpoint.is_due:
            self._at.scaler = self._scaler.state_dict()
            optimizer = checkpoints.optimizer_tensors(self._optimizer)
            parts = {"network": self._network.state_dict(), "best": self._best}
            self._checkpoint.write(self._at, {**parts, "optimizer": optimizer})

    @torch.no_grad()
    def _validate(self, size: int) -> tuple[float, float]:
        self._network.eval()
        numbers = np.arange(len(self._val))[self._ranks.rank :: self._ranks.size]
        step = self._recipe.batch_size
        batches = [numbers[start : start + step] for start in range(0, len(numbers), step)]
        sums = torch.zeros(2, device=self._device)
        for batch in self._val.batches(batches, size, "Validating"):
            loss, right = self._loss(self._network, batch, 0)
            sums += torch.stack([loss * len(batch[0]), right])
        loss_sum, right_sum = self._ranks.total(sums)
        return loss_sum / len(self._val), right_sum / len(self._val)

    def _keep_if_best(self, merit: tuple[float, float]) -> None:
        at = self._at
        at.epochs_since_best += 1
        if at.best is None or merit > at.best:
            at.best, at.epochs_since_best = merit, 0
            weights = self._network.state_dict().items()
            self._best = {name: tensor.to("cpu", copy=True) for name, tensor in weights}

    def _tell(self, message: str, *values: object) -> None:
        if self._ranks.leads:
            log.info(message, *values)
