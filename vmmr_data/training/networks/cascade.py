"""The thesis's cascade: the make, the model given the make, and the year given the model."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from vmmr_data.training.hierarchy import Classes, group_numbers

_LARGEST_LOGIT = 30.0  # keeps every group's sum of exponentials above 0
_STEP = 0.5  # a squared error is steeper than a cross-entropy, and would diverge at its rate


def log_softmax_within(logits: Tensor, groups: Tensor) -> Tensor:
    """`groups` is one-hot, (outputs, groups). Each group's probabilities add up to 1."""
    logits = logits.clamp(-_LARGEST_LOGIT, _LARGEST_LOGIT)
    return logits - (logits.exp() @ groups).log() @ groups.T


class Cascade(nn.Module):
    """Each model has one neuron that regresses its year.

    Where the classes are years, the nearer one lies to that estimate the likelier it is, by a
    normal curve as wide as `year_error`. Other classes within a model have logits of their own.
    """

    make_of_model: Tensor
    model_of_class: Tensor
    class_years: Tensor
    usual_years: Tensor
    year_spread: Tensor
    year_error: Tensor

    def __init__(self, features: int, classes: Classes, knows_years: bool) -> None:
        super().__init__()
        self.knows_years = knows_years
        makes, models = (torch.tensor(group_numbers(classes, level)) for level in ("make", "model"))
        model_count = int(models.max()) + 1
        parents = torch.zeros(model_count, dtype=torch.long).index_put_((models,), makes)
        self.sizes = [int(makes.max()) + 1, model_count, len(classes), model_count]
        self.linear = nn.Linear(features, sum(self.sizes))
        nn.init.zeros_(self.linear.weight)
        nn.init.zeros_(self.linear.bias)
        self.by_year = all("year" in labels for labels in classes.values())
        for name, value in {
            "make_of_model": functional.one_hot(parents),
            "model_of_class": functional.one_hot(models),
            "class_years": torch.tensor([own.get("year", 0) for own in classes.values()]),
        }.items():
            self.register_buffer(name, value.float(), persistent=False)
        self.register_buffer("usual_years", torch.zeros(model_count))
        self.register_buffer("year_spread", torch.tensor(1.0))
        self.register_buffer("year_error", torch.tensor(2.0))

    def centre_years(self, years: Tensor, classes: Tensor) -> None:
        """Start each neuron at its model's mean year, in steps of their spread."""
        members = self.model_of_class[classes]
        self.usual_years = (years @ members + 1e-3 * years.mean()) / (members.sum(0) + 1e-3)
        self.year_spread = (years - members @ self.usual_years).square().mean().sqrt().clamp_min(1)

    def forward(self, features: Tensor) -> dict[str, Tensor]:
        makes, models, own, steps = self.linear(features).split(self.sizes, 1)
        years = self.usual_years + steps * _STEP * self.year_spread
        models = log_softmax_within(models, self.make_of_model)
        models = models + makes.log_softmax(1) @ self.make_of_model.T
        class_years = years @ self.model_of_class.T
        if self.by_year:
            misses = (self.class_years - class_years.detach()) / self.year_error
            own = _LARGEST_LOGIT - misses.square() / 2
        logits = log_softmax_within(own, self.model_of_class) + models @ self.model_of_class.T
        outputs = {"logits": logits, "class_years": class_years}
        if self.knows_years:
            outputs["years"] = class_years.gather(1, logits.argmax(1, keepdim=True))[:, 0]
        return outputs
