"""The dataset card: a README that can be published with the images."""

import json
import re
from collections.abc import Iterable, Iterator

from vmmr_data.augment.export.contents import Contents, shareable
from vmmr_data.augment.export.formats import FORMATS
from vmmr_data.augment.export.shards import HUB_SPLITS
from vmmr_data.core.progress import counted, tally

_PLACES = ("generations", "test_source")
_INERT = str.maketrans("`|", "'¦")


def card(contents: Contents, format: str) -> str:
    sections = (
        _header(contents, format),
        _overview(contents),
        [
            "## Reading it\n",
            f"{FORMATS[format].layout} `classes.txt` lists the classes in the order of their "
            "labels, from 0. In this folder:\n",
            f"```python\n{FORMATS[format].example}\n```",
        ],
        _sources(contents),
        _classes(contents),
        _settings(contents),
    )
    return "\n\n".join("\n".join(lines) for lines in sections) + "\n"


def _header(contents: Contents, format: str) -> Iterator[str]:
    """The Hugging Face hub's metadata. A JSON string is a YAML string."""
    yield "---"
    yield f"pretty_name: {json.dumps(contents.name, ensure_ascii=False)}"
    yield f"task_categories: [{'object-detection' if format == 'coco' else 'image-classification'}]"
    yield "tags: [vehicles, vmmr-data]"
    if format == "huggingface":
        yield "configs:\n- config_name: default\n  data_files:"
        for split in contents.images:
            yield f"  - split: {HUB_SPLITS[split]}\n    path: data/{HUB_SPLITS[split]}-*.parquet"
    yield "---"


def _overview(contents: Contents) -> Iterator[str]:
    table, description = contents.table, contents.dataset.description
    yield f"# {_text(contents.name)}\n"
    yield (
        f"{counted(table.num_rows, 'image')} of vehicles ({tally(contents.images)}) in "
        f"{counted(len(contents.labels), 'class')} by {_text(description['options']['by'])}, "
        f"made with vmmr-data on {_text(description['made_at'][:10])}.\n"
    )
    yield (
        f"They come from {counted(len(table['photo_id'].unique()), 'photo')} of "
        f"{counted(len(table['car'].unique()), 'car')}. Augmented copies, all in the training "
        f"split: {table.num_rows - table['augmentation'].null_count:,}. A car stays in one split, "
        "except where a published set's own split was kept."
    )
    if contents.without_box:
        yield f"\nLeft out for want of a box: {counted(contents.without_box, 'image')}."


def _sources(contents: Contents) -> Iterator[str]:
    yield "## Sources\n"
    yield from _table(
        ["source", "photos in the dataset", "first collected", "last collected"],
        (
            [shareable(source["address"]), source["photos"]]
            + [source[date][:10] for date in ("first", "last")]
            for source in contents.dataset.description["sources"]
        ),
    )
    yield (
        "\nThis card grants no licence: the photos belong to their owners, whose terms apply. "
        "Number plates and faces are not hidden. Labels follow the sources and may be wrong."
    )


def _classes(contents: Contents) -> Iterator[str]:
    vehicles = contents.dataset.classes
    yield "## Classes\n"
    yield from _table(
        ["label", "class", "vehicle", *contents.images],
        (
            [label, name, " ".join(map(str, vehicles.get(name, {}).values()))]
            + [contents.counts[split, name] for split in contents.images]
            for name, label in contents.labels.items()
        ),
    )


def _settings(contents: Contents) -> Iterator[str]:
    description = contents.dataset.description
    options = description["options"] | {"target": description["target"]}
    options |= {key: shareable(options[key]) for key in _PLACES if options.get(key)}
    yield "## Settings of `vmmr-data balance`\n"
    yield from _table(
        ["setting", "value"],
        (
            [key, ", ".join(map(str, value)) if isinstance(value, list) else str(value)]
            for key, value in options.items()
            if value not in (None, [])
        ),
    )


def _table(header: list[str], rows: Iterable[list[object]]) -> Iterator[str]:
    yield f"| {' | '.join(header)} |"
    yield "| --- " * len(header) + "|"
    for row in rows:
        cells = (f"{cell:,}" if isinstance(cell, int) else _text(str(cell)) for cell in row)
        yield f"| {' | '.join(cells)} |"


def _text(outside: str) -> str:
    """A code span, without the characters that could end it or its table cell."""
    plain = "".join(c if c.isprintable() else " " for c in outside.translate(_INERT))
    return f"`{re.sub(' +', ' ', plain).strip() or '-'}`"
