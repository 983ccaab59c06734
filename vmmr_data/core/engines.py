"""Runs a stage's per-photo function where the workspace says: on threads, or on a Ray cluster."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing

from vmmr_data.core.executor import Item, Result, map_photos
from vmmr_data.core.progress import progress
from vmmr_data.core.workspace import Workspace


def spread(
    workspace: Workspace,
    work: Callable[[Item], Result],
    items: Iterable[Item],
    label: str,
    total: int,
    workers: int | None,
    unit: str = "photos",
) -> Iterator[Result]:
    """`map_photos` for work that may leave this process.

    `work`, its items and its results must pickle, it must never touch a database, and doing it
    twice must do no harm.
    """
    if workspace.cluster.engine == "local" or not total:
        return map_photos(work, items, label, total, workers, unit)
    return _on_cluster(workspace, work, items, label, total, unit)


def _on_cluster(
    workspace: Workspace,
    work: Callable[[Item], Result],
    items: Iterable[Item],
    label: str,
    total: int,
    unit: str,
) -> Iterator[Result]:
    from vmmr_data.core.cluster.connecting import connect

    connect(workspace.cluster)
    from vmmr_data.core.cluster.driver import map_on_cluster

    results = map_on_cluster(work, items, total, workspace.locks)
    with closing(results), progress(label, total, unit) as bar:
        for result in results:
            yield result
            bar.advance()
