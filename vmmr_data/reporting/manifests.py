"""Counts over a dataset's manifest, made in Arrow."""

from collections import Counter, defaultdict
from typing import Any

import pyarrow

from vmmr_data.core.datasets import Dataset


def distinct(table: pyarrow.Table, *columns: str) -> pyarrow.Table:
    return table.select(columns).group_by(list(columns)).aggregate([])


def rows(table: pyarrow.Table) -> list[tuple[Any, ...]]:
    return list(zip(*table.to_pydict().values(), strict=True))


def image_counts(dataset: Dataset, column: str) -> dict[Any, Counter[str]]:
    """For each value of a column, its unaltered images in each split and its `copies`."""
    manifest = dataset.manifest
    table = pyarrow.table(
        {
            "value": manifest[column],
            "split": manifest["split"],
            "is_copy": manifest["augmentation"].is_valid(),
        }
    )
    grouped = table.group_by(table.column_names).aggregate([([], "count_all")])
    counts = defaultdict[Any, Counter[str]](Counter)
    for value, split, is_copy, count in rows(grouped.select([*table.column_names, "count_all"])):
        counts[value]["copies" if is_copy else split] += count
    return dict(counts)
