"""The `forget` stage: the one place where original bytes are deleted."""

import json
import shutil
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace

from vmmr_data.core.catalog import Catalog, now
from vmmr_data.core.database import AMONG, among
from vmmr_data.core.decisions import Decision, decide
from vmmr_data.core.errors import VmmrError
from vmmr_data.core.executor import batched
from vmmr_data.core.files import meant_for, remove_leftovers
from vmmr_data.core.targets import Target, find_target, spellings
from vmmr_data.core.tree import remove_empty_folders
from vmmr_data.core.workspace import PathLike, Workspace
from vmmr_data.curation.forget.datasets import affected_datasets, remove_copies
from vmmr_data.curation.forget.exports import affected_exports, remove_exports
from vmmr_data.curation.forget.models import (
    affected_models,
    erase_checkpoints,
    erase_mentions,
    erase_vectors,
    hashes_of,
)
from vmmr_data.curation.forget.summary import Allowed, Forgetting

# These would write again, or are reading, what is being removed.
_STAGES_THAT_WAIT = (
    "forget",
    "crawl",
    "import",
    "clean",
    "crop",
    "label",
    "balance",
    "export",
    "train",
)
_NOTE = "forgotten "


def plan_forget(workspace: Workspace | PathLike, *names: str) -> Forgetting:
    """What `forget` would remove. Nothing is changed."""
    workspace = Workspace(workspace)
    with workspace.catalog() as catalog:
        return _plan(workspace, catalog, [_target(catalog, name) for name in names])


def forget(workspace: Workspace | PathLike, *names: str) -> Forgetting:
    """Remove sites, folders, tables or listings for good, without asking.

    Files go before their rows, so the same call finishes a run that was cut short.
    """
    workspace = Workspace(workspace)
    with workspace.catalog() as catalog, ExitStack() as locks:
        workspace.follow_labels(catalog)
        for stage in _STAGES_THAT_WAIT:
            locks.enter_context(workspace.lock(stage))
        targets = [_target(catalog, name) for name in names]
        _remove_unfinished(workspace)
        plan = _plan(workspace, catalog, targets)
        catalog.execute("PRAGMA secure_delete = ON")
        for target in targets:
            _bar(catalog, target)
        photos = _photos(catalog, plan.listings)
        for pictures in (workspace.report, workspace.preview):
            pictures.unlink(missing_ok=True)
        shutil.rmtree(workspace.explanations, ignore_errors=True)
        remove_exports(affected_exports(workspace, photos))
        erase_mentions(workspace, set(photos), plan.sources)
        erase_checkpoints(workspace, plan.datasets)
        hashes = catalog.column(f"SELECT sha256 FROM photos WHERE id {AMONG}", among(photos))
        erase_vectors(workspace, hashes)
        for dataset in affected_datasets(workspace.datasets, photos):
            erase_vectors(workspace, hashes_of(dataset.folder / path for path in dataset.files))
            remove_copies(dataset, catalog)
        for listings in batched(plan.listings, 500):
            _remove(workspace, catalog, listings)
        catalog.execute(f"DELETE FROM sources WHERE address {AMONG}", [among(plan.sources)])
        if workspace.cache.is_dir():
            _erase_thumbnails(workspace, catalog)
    return replace(plan, done=True)


def allow_again(workspace: Workspace | PathLike, *names: str) -> Allowed:
    """Let crawls and imports take what was forgotten under these names. No file comes back."""
    with Workspace(workspace).catalog() as catalog, catalog.transaction():
        for name in names:
            keys = among(_NOTE + spelling for spelling in spellings(name))
            notes = catalog.column(f"SELECT value FROM notes WHERE key {AMONG}", keys)
            addresses = [address for note in notes for address in json.loads(note)]
            lifted = catalog.execute(
                f"DELETE FROM forgotten WHERE address {AMONG}",
                [among(addresses + spellings(name))],
            )
            if not (lifted.rowcount or notes):
                raise VmmrError(f"nothing was forgotten under the name '{name}'")
            catalog.execute(f"DELETE FROM visits WHERE origin {AMONG}", [among(addresses)])
            catalog.execute(f"DELETE FROM notes WHERE key {AMONG}", [keys])
    return Allowed(list(names))


def _target(catalog: Catalog, name: str) -> Target:
    """A run that was cut off may have removed the rows that `name` stood for, and not the rest."""
    try:
        return find_target(catalog, name)
    except VmmrError:
        if not any(catalog.note(_NOTE + spelling) for spelling in spellings(name)):
            raise
        return Target([], [], [])


def _remove_unfinished(workspace: Workspace) -> None:
    """What a killed `balance` or `train` left may hold any photo, and no manifest says which."""
    for leftover in [*workspace.datasets.glob(".*"), *workspace.models.glob(".*")]:
        if folder := meant_for(leftover):
            remove_leftovers(folder)


def _plan(workspace: Workspace, catalog: Catalog, targets: Sequence[Target]) -> Forgetting:
    listings = sorted({listing for target in targets for listing in target.listings})
    photos = _photos(catalog, listings)
    affected = affected_datasets(workspace.datasets, photos)
    datasets = {dataset.folder.name: len(dataset.files) for dataset in affected}
    exports = affected_exports(workspace, photos)
    return Forgetting(
        done=False,
        sources=sorted({source for target in targets for source in target.sources}),
        listings=listings,
        photos=len(photos),
        bytes=int(catalog.value(f"SELECT TOTAL(size) FROM photos WHERE id {AMONG}", among(photos))),
        datasets=datasets,
        exports=[*exports.inside, *exports.unfinished],
        exports_out_of_reach=exports.out_of_reach,
        models=sorted(
            {name for name in datasets if (workspace.models / name).is_dir()}
            | set(affected_models(workspace, photos))
        ),
    )


def _photos(catalog: Catalog, listings: list[str]) -> list[str]:
    return catalog.column(f"SELECT id FROM photos WHERE listing {AMONG}", among(listings))


def _bar(catalog: Catalog, target: Target) -> None:
    """Imported files are barred too, since another table or folder may list them again."""
    addresses = target.sources + catalog.column(
        f"""SELECT origin FROM listings WHERE id {AMONG}
            UNION SELECT source FROM photos WHERE listing {AMONG} AND stamp IS NOT NULL""",
        among(target.listings),
        among(target.listings),
    )
    with catalog.transaction():
        catalog.executemany(
            "INSERT OR IGNORE INTO forgotten VALUES (?, ?)", ((a, now()) for a in addresses)
        )
        for name in {*target.names, *target.sources}:
            earlier = json.loads(catalog.note(_NOTE + name) or "[]")
            catalog.set_note(_NOTE + name, json.dumps(sorted({*earlier, *addresses})))


def _remove(workspace: Workspace, catalog: Catalog, listings: list[str]) -> None:
    photos = _photos(catalog, listings)
    for path in catalog.column(f"SELECT path FROM photos WHERE id {AMONG}", among(photos)):
        (workspace.root / path).unlink(missing_ok=True)
        remove_empty_folders(workspace.root, path)
    with catalog.transaction():
        catalog.execute(f"DELETE FROM listings WHERE id {AMONG}", [among(listings)])
        decide(catalog, _new_best_copies(catalog, photos))


def _erase_thumbnails(workspace: Workspace, catalog: Catalog) -> None:
    from vmmr_data.curation.cleaning.picture_cache import open_cache

    with open_cache(workspace) as cache:
        cache.keep_only(catalog)


def _new_best_copies(catalog: Catalog, removed: list[str]) -> list[Decision]:
    """Where a cluster's best copy goes, its largest other copy takes that place."""
    clusters = defaultdict(list)
    for photo, best, score in catalog.execute(
        f"""SELECT id, duplicate_of, score FROM photos WHERE duplicate_of {AMONG}
            ORDER BY size DESC, id""",
        [among(removed)],
    ):
        clusters[best].append((photo, score))
    decisions = []
    for copies in clusters.values():
        heir = copies[0][0]
        for photo, score in copies:
            best = None if photo == heir else heir
            decisions.append(Decision("photo", photo, "duplicate_of", "model", best, "copy", score))
    return decisions
