"""The classes in which photos' labels and one or two models' answers can be compared."""

from collections.abc import Sequence
from dataclasses import dataclass

from vmmr_data.augment.options import CLASS_FIELDS
from vmmr_data.core.errors import UsageError, VmmrError
from vmmr_data.core.files import slug
from vmmr_data.core.names import Names
from vmmr_data.training.evaluation.cases import Labels

_FINEST_FIRST = ("year", "generation", "model", "make", "color")


@dataclass(frozen=True)
class Naming:
    by: str
    families: Names | None = None  # set where published names are merged into their families

    def __str__(self) -> str:
        return f"{self.by}, in families" if self.families else self.by

    def labels(self, labels: Labels) -> Labels:
        return in_family(labels, self.families) if self.families else labels

    def name(self, labels: Labels) -> str | None:
        return class_name(self.labels(labels), self.by)


def class_name(labels: Labels, by: str) -> str | None:
    """As `balance` names it; None where a label is missing."""
    values = [labels.get(name) for name in CLASS_FIELDS[by]]
    return None if None in values else "_".join(slug(str(value)) for value in values)


def in_family(labels: Labels, names: Names) -> Labels:
    if not labels.get("make"):
        return labels
    family = names.resolve(make=labels["make"], model=labels.get("model"))
    return {**labels, "make": family.make, "model": family.model}


def choose_naming(
    photos: Sequence[Labels], models: Sequence[Sequence[Labels]], names: Names, by: str | None
) -> Naming:
    """The finest classes that every model can give and half of the labelled photos have."""
    able = [
        level
        for level in _FINEST_FIRST
        if all(class_name(labels, level) for classes in models for labels in classes)
    ]
    if not able:
        raise UsageError("a model of colors cannot be compared with a model of vehicles")
    if by and by not in able:
        raise UsageError(f"these classes can be scored by {' or '.join(able)}, not by {by}")
    counts = {
        level: sum(class_name(labels, level) is not None for labels in photos)
        for level in ([by] if by else able)
    }
    if not (most := max(counts.values())):
        raise VmmrError(
            f"no photo is labelled with a {' and '.join(CLASS_FIELDS[list(counts)[-1]])}; "
            "name their folders, or list them in a table, as for `vmmr-data import`"
        )
    by = next(level for level, count in counts.items() if 2 * count >= most)
    exact, merged = Naming(by), Naming(by, names)
    # "Audi TT" is neither right nor wrong for a model that tells "TT RS Coupe" from "TT Hatchback".
    is_coarser = any(2 * _known(exact, photos, m) < _known(merged, photos, m) for m in models)
    return merged if is_coarser else exact


def _known(naming: Naming, photos: Sequence[Labels], classes: Sequence[Labels]) -> int:
    known = set(map(naming.name, classes))
    return sum(naming.name(labels) in known for labels in photos)
