"""Fits the view filter to a user's own examples and corrections."""

from collections import Counter
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from safetensors.numpy import save

from vmmr_data.core.decisions import UNREADABLE, VIEWS
from vmmr_data.core.errors import VmmrError
from vmmr_data.core.executor import map_photos
from vmmr_data.core.files import write_atomic
from vmmr_data.core.progress import counted, tally
from vmmr_data.core.walk import find_photos
from vmmr_data.core.workspace import PathLike, Workspace
from vmmr_data.curation.cleaning.backbones import HEADS, load_backbone
from vmmr_data.curation.cleaning.measuring import look_at_file
from vmmr_data.curation.cleaning.options import CleanOptions
from vmmr_data.curation.cleaning.views import (
    fit_head,
    head_arrays,
    judge_views,
    load_heads,
    own_head_path,
)

_COST = 0.01  # enough that one correction outweighs the shipped head on that photo


@dataclass(frozen=True)
class FitViewsSummary:
    examples: dict[str, int]
    right_before: int
    right_after: int
    path: Path

    def __str__(self) -> str:
        total = counted(sum(self.examples.values()), "example")
        return (
            f"Fitted the view filter to {total} ({tally(self.examples)}). It gets "
            f"{self.right_after:,} of them right; the shipped filter got {self.right_before:,}.\n"
            f"`vmmr-data clean` applies it. Delete {self.path} to undo."
        )


def fit_views(
    workspace: PathLike, examples: PathLike | None = None, options: CleanOptions | None = None
) -> FitViewsSummary:
    """Adapt the shipped head to the folder `examples` and to the views that a person has set."""
    workspace = Workspace(workspace)
    options = options or workspace.options(CleanOptions)
    views = _example_files(Path(examples).expanduser(), workspace) if examples is not None else {}
    with workspace.stage("clean", options, create=bool(views)) as catalog:
        corrected = catalog.execute(
            f"""SELECT path, view FROM photos p JOIN decisions d
                  ON scope = 'photo' AND subject = p.id OR scope = 'listing' AND subject = listing
                WHERE field = 'view' AND author = 'person'
                  AND COALESCE(p.reason, '') NOT IN {UNREADABLE} ORDER BY sha256"""
        )
        views.update({workspace.root / path: view for path, view in corrected})
        if not views:
            raise VmmrError("nothing to learn from; name a folder of examples, or use `set --view`")
        shipped = load_heads(HEADS / f"{options.backbone}.safetensors", options.backbone)
        backbone = load_backbone(options.backbone, options.device)
        features = {}
        for look in shipped:
            work = partial(look_at_file, look, backbone)
            found = map_photos(work, views, "Reading examples", len(views), options.workers)
            features[look] = np.array(list(found), np.float32)
        labels = list(views.values())
        fitted = {look: fit_head(shipped[look], features[look], labels, _COST) for look in shipped}
        path = own_head_path(workspace, options.backbone)
        write_atomic(path, save(head_arrays(fitted)))
    before, after = (
        sum(view == label for (view, _), label in zip(judged, labels, strict=True))
        for heads in (shipped, fitted)
        for judged in [judge_views(heads, len(labels), lambda look, rows: features[look][rows])]
    )
    return FitViewsSummary(dict(Counter(labels)), before, after, path)


def _example_files(folder: Path, workspace: Workspace) -> dict[Path, str]:
    if not folder.is_dir():
        raise VmmrError(f"no folder at {folder}")
    views = {}
    for file in find_photos(folder, workspace.root).photos:
        name = file.relative_to(folder).parts[0]
        views[file] = name.lower().removesuffix("s")
        if views[file] not in VIEWS:
            raise VmmrError(f"{folder / name} is not a folder named {', '.join(VIEWS)}")
    if not views:
        raise VmmrError(f"{folder} holds no photos in folders named {', '.join(VIEWS)}")
    return views
