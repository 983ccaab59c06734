"""One loss for all recipes: a term for each output that has a target."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional

from vmmr_data.training.networks.network import Network
from vmmr_data.training.recipes import Recipe

MISSING = -1  # a color or year that is not known

_SOFTENING = 3.0  # the temperature at which a student hears its teacher
_FEATURE_WEIGHT = 8.0


def loss_of(
    outputs: Mapping[str, Tensor], targets: Mapping[str, Tensor], network: Network, smoothing: float
) -> Tensor:
    """The mean over the batch. A photo whose color or year is missing adds nothing to that term."""
    logits, classes = outputs["logits"], targets["classes"]
    loss = functional.cross_entropy(logits, classes, label_smoothing=smoothing)
    if "makes" in outputs:  # WMHBP's equation 7, with β = 1
        loss = loss + functional.cross_entropy(outputs["makes"], targets["makes"])
    if "colors" in outputs:
        colors = targets["colors"]
        errors = functional.cross_entropy(
            outputs["colors"], colors, ignore_index=MISSING, reduction="none"
        )
        loss = loss + _mean_where(colors != MISSING, errors)
    if network.cascade:
        estimates = outputs["class_years"].gather(1, classes[:, None])[:, 0]
        misses = (estimates - targets["years"]) / network.cascade.year_spread
        loss = loss + _mean_where(targets["years"] != MISSING, misses.square())
    if "teacher_logits" in targets:
        taught = (targets["teacher_logits"].float() / _SOFTENING).softmax(1)
        heard = (logits / _SOFTENING).log_softmax(1)
        likeness = functional.cosine_similarity(outputs["imitation"], targets["teacher_features"])
        loss = loss + _SOFTENING**2 * functional.kl_div(heard, taught, reduction="batchmean")
        loss = loss + _FEATURE_WEIGHT * (1 - likeness.mean())
    return loss


def weight_groups(network: Network, recipe: Recipe) -> list[dict[str, object]]:
    """What learns now, by its weight decay. Keras's `l2(x)` on a dense layer is a decay of 2x."""
    dense = {id(layer.weight) for layer in network.dense if isinstance(layer, nn.Linear)}
    groups: dict[float, list[Tensor]] = {}
    for weights in network.parameters():
        if weights.requires_grad:
            decay = recipe.weight_decay * (weights.ndim > 1)
            decay += 2 * recipe.dense_l2 * (id(weights) in dense)
            groups.setdefault(decay, []).append(weights)
    return [{"params": members, "weight_decay": decay} for decay, members in groups.items()]


def _mean_where(known: Tensor, errors: Tensor) -> Tensor:
    return torch.where(known, errors, 0).sum() / known.sum().clamp_min(1)
