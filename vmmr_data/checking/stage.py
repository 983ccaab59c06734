"""`status --check`. It reads everything and changes nothing, so it also works on a backup."""

import sqlite3
from contextlib import suppress

from vmmr_data.checking import originals, outputs
from vmmr_data.checking.problems import CheckSummary, Findings
from vmmr_data.core.catalog import refuse_newer
from vmmr_data.core.settings import check_workers
from vmmr_data.core.workspace import PathLike, Workspace


def check(workspace: PathLike, workers: int | None = None) -> CheckSummary:
    """Verify the catalog, originals, caches, datasets and models. Each problem has its repair."""
    check_workers(workers)
    workspace = Workspace(workspace)
    findings, photos = Findings(workspace), 0
    datasets, models = (sorted(p.glob("[!.]*/")) for p in (workspace.datasets, workspace.models))
    catalog_file = workspace.catalog_file
    if not (catalog_file.exists() or (workspace.root / "raw").is_dir()):
        if not (datasets or models):
            raise workspace.empty_error()
    else:
        with suppress(sqlite3.DatabaseError):
            refuse_newer(catalog_file)
        if originals.check_catalog(workspace, findings):
            with workspace.catalog() as catalog:
                originals.check_forgetting(workspace, catalog, findings)
                photos = originals.check_originals(workspace, catalog, findings, workers)
                originals.check_strays(workspace, catalog, findings)
    outputs.check_leftovers(workspace, findings)
    caches = outputs.check_caches(workspace, findings)
    for folder in datasets:
        outputs.check_dataset(folder, findings, workers)
    for folder in models:
        outputs.check_model(folder, findings)
    problems = findings.problems()
    counts = photos, len(datasets), len(models), caches
    return CheckSummary(workspace.root, not problems, *counts, problems)
