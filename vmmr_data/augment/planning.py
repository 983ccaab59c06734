"""All that `balance` decides before it writes: classes, splits, and how many images of each."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

from vmmr_data.augment.balancing import Entry, choose_target, plan_entries
from vmmr_data.augment.leaks import hold_out, leave_out_leaks
from vmmr_data.augment.options import BalanceOptions
from vmmr_data.augment.placements import Placements
from vmmr_data.augment.selection import Selection, select
from vmmr_data.augment.splits import assign_splits
from vmmr_data.core.catalog import Catalog
from vmmr_data.core.datasets import SPLITS
from vmmr_data.core.errors import VmmrError
from vmmr_data.core.progress import tally
from vmmr_data.core.targets import find_target
from vmmr_data.core.workspace import Workspace
from vmmr_data.curation.cleaning.picture_cache import open_cache


@dataclass(frozen=True)
class Plan:
    selection: Selection
    placements: Placements
    overlaps: int  # cars that a benchmark's own splits divide
    target: int
    entries: list[Entry]

    def class_sizes(self) -> dict[str, dict[str, int]]:
        """Each class's cars and photos before balancing, and its images and copies after."""
        after = defaultdict[str, Counter[str]](Counter)
        for entry in self.entries:
            after[entry.class_name][entry.photo.split] += entry.images
            after[entry.class_name]["copies"] += entry.images - entry.originals
        return {
            name: {key: self.selection.found[name][key] for key in ("cars", "photos")}
            | {key: sizes[key] for key in (*SPLITS, "copies")}
            for name, sizes in after.items()
        }

    def sources(self) -> list[dict[str, Any]]:
        dates = defaultdict(list)
        for entry in self.entries:
            dates[entry.photo.collection].append(entry.photo.added_at)
        return [
            {"address": address, "photos": len(added), "first": min(added), "last": max(added)}
            for address, added in sorted(dates.items())
        ]


def make_plan(workspace: Workspace, catalog: Catalog, name: str, options: BalanceOptions) -> Plan:
    selection = select(catalog, workspace.names, options)
    placements = Placements(catalog, name, options, selection)
    if options.test_source:
        hold_out(selection, set(find_target(catalog, options.test_source).listings), placements)
    overlaps = leave_out_leaks(selection, placements)
    assign_splits(selection, options, placements)
    _check_classes(selection, options)
    target = choose_target(selection, options)
    with open_cache(workspace) as cache:
        entries = list(plan_entries(selection, options, target, cache))
    selection.left_out["over the target"] = sum(1 for _ in selection.photos()) - len(entries)
    return Plan(selection, placements, overlaps, target, entries)


def _check_classes(selection: Selection, options: BalanceOptions) -> None:
    if selection.classes:
        return
    if not +selection.left_out:
        raise VmmrError("no photo was kept; `vmmr-data status` shows why")
    example = "".join(f" ({k}: {why})" for k, why in list(selection.dropped.items())[:1])
    is_fine_grained = example and options.by not in ("make", "color")
    hint = "; add photos or try `--by make`" if is_fine_grained else ""
    raise VmmrError(
        f"no class by {options.by} can be made; photos left out: "
        f"{tally(+selection.left_out)}{example}{hint}"
    )
