"""A generated catalog and two versions of a dataset, of any size. All photos share one file.

PYTHONPATH=tests python tests/reporting/large_workspace.py FOLDER PHOTOS CLASSES
"""

import random
import sys
from collections import defaultdict
from dataclasses import asdict

from samples import drawn_car, encoded

from vmmr_data import BalanceOptions, Workspace
from vmmr_data.core.datasets import write_records
from vmmr_data.core.executor import batched
from vmmr_data.core.files import digest, write_atomic
from vmmr_data.core.names import COLORS

DATE = "2024-05-01T10:00:00+00:00"
REASONS = [None] * 5 + ["interior", "interior", "detail", "blurred"]


def fill(workspace, photos, classes):
    """Ten photos a listing. Every other listing repeats one; a tenth of those disagree in year."""
    write_atomic(workspace.root / "raw" / "car.jpg", encoded(drawn_car(0)))
    chance, cars = random.Random(0), defaultdict(list)
    with workspace.catalog(create=True) as catalog, catalog.transaction():
        catalog.execute("PRAGMA cache_size = -500000")
        catalog.execute("INSERT INTO sources VALUES ('lot', 'folder', 0, ?)", [DATE])
        for car in range(photos // 10):
            kind = car // 3 if car < 3 * classes else int(classes * chance.random() ** 3)
            said = {"make": f"Make{kind % 60}", "model": f"Model{kind}", "year": 1980 + car % 45}
            said["color"] = chance.choice(COLORS)
            ids = _add_listing(catalog, car, said, chance)
            cars[f"make{kind % 60}_model{kind}"].append((digest(car), said, ids[:5]))
    _write_dataset(workspace.dataset("cars.previous"), cars, copies=0)
    _write_dataset(workspace.dataset("cars"), cars, copies=1)


def _add_listing(catalog, car, said, chance):
    listing, ids = digest(car), [digest(car, number) for number in range(10)]
    row = [listing, f"lot/{car}", "lot", f"VIN{car}", str(car), DATE]
    catalog.execute("INSERT INTO listings VALUES (?1, ?1, ?2, ?3, ?4, ?5, ?6)", row)
    decisions = [("listing", listing, field, "source", value) for field, value in said.items()]
    for id_, reason in zip(ids, [*REASONS, "duplicate" if car % 2 else "interior"], strict=True):
        best, labels = ids[0] if reason == "duplicate" else None, dict(said)
        if best and car % 20 == 1:
            labels["year"] += 1
            decisions.append(("photo", id_, "year", "source", labels["year"]))
        decisions += [("photo", id_, field, "model", "good") for field in ("quality", "view")]
        verdict = ["rejected" if reason else "kept", reason, chance.random(), best]
        catalog.execute(
            """INSERT INTO photos (id, listing, source, path, sha256, size, added_at, make, model,
                                   year, color, status, reason, score, duplicate_of)
               VALUES (?, ?, ?, 'raw/car.jpg', ?, 1, ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
            [id_, listing, f"lot/{car}/{id_}.jpg", id_ * 4, DATE, *labels.values(), *verdict],
        )
    catalog.executemany("INSERT INTO decisions VALUES (?, ?, ?, ?, ?, '', 1, '')", decisions)
    return ids


def _write_dataset(folder, cars, copies):
    labels = {name: {k: own[0][1][k] for k in ("make", "model")} for name, own in cars.items()}
    sizes = {name: {"cars": len(own), "photos": 5 * len(own)} for name, own in cars.items()}
    description = {
        **{"made_at": DATE, "options": asdict(BalanceOptions()), "target": 100 * copies},
        **{"classes": labels, "dropped": {}, "left_out": {}},
        "found": {name: labels[name] | sizes[name] for name in cars},
    }
    rows = (
        {"path": f"{split}/{name}/{id_}-{copy}.jpg", "split": split, "class": name, **said}
        | {"photo_id": id_, "listing": listing, "augmentation": "blur" if copy else None}
        for name, own in cars.items()
        for number, (listing, said, ids) in enumerate(own)
        for split in [{0: "test", 1: "val"}.get(number % 10, "train")]
        for id_ in ids
        for copy in range(1 + copies * (split == "train"))
    )
    folder.mkdir(parents=True)
    write_records(folder, description, batched(rows, 5000))


if __name__ == "__main__":
    fill(Workspace(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
