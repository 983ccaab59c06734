"""A generated workspace of any size, as `clean` and `crop` would leave it.

Its rows point at the real dealer photos in turn.
"""

import shutil
import tempfile

import numpy as np
from harness import DATA, dealer_table

import vmmr_data
from vmmr_data.core.files import digest, stamp_of
from vmmr_data.core.names import COLORS
from vmmr_data.curation.cleaning.picture_cache import open_cache

# Ten photos a listing, half of them kept. Of the listings, every second repeats a photo, and every
# 20th does so under another year; a tenth have an unsure color, a 20th a suspect name, and a 50th
# an unknown one. One photo in 30 has an unsure view.
FILL = """
INSERT INTO sources VALUES ('lot', 'folder', 0, '');
INSERT INTO listings SELECT digest(car), car, 'lot/' || car, 'lot', NULL, NULL, '' FROM cars;
INSERT INTO statements (scope, subject, exact, title)
SELECT 'listing', digest(car), 0, printf('%d %s %s, one owner', year, make, model) FROM cars;
INSERT INTO photos (id, listing, source, path, sha256, size, checked, added_at, make, model, year,
                    color, view, box, status, reason, score, duplicate_of)
SELECT digest(car, n), digest(car), printf('https://dealer.example/photos/%d/%d.jpg', car, n),
       printf('raw/%d.jpg', file), replace('xxxx', 'x', digest(car, IIF(n = 9 AND car % 2, 0, n))),
       size, stamp, datetime(),
       make, model, year + (n = 9 AND car % 20 = 1), color,
       IIF(n < 5 OR n = 9 AND car % 2, 'exterior', 'interior'),
       IIF(n < 5, '[60, 60, 640, 400]', NULL), IIF(n < 5, 'kept', 'rejected'),
       CASE WHEN n = 9 AND car % 2 THEN 'duplicate' WHEN n >= 5 THEN 'interior' END,
       IIF((car + n) % 30, 1, 0.5), IIF(n = 9 AND car % 2, digest(car, 0), NULL)
FROM cars, (SELECT value AS n FROM json_each('[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]'))
JOIN files ON file = (car * 10 + n) % (SELECT COUNT(*) FROM files) ORDER BY car, n;
INSERT INTO decisions
SELECT 'photo', p.id, key, IIF(key = 'year', 'source', 'model'), value, 'found', score, datetime()
FROM photos p, json_each(json_object(
    'quality', 'good', 'view', view, 'box', box, 'duplicate_of', duplicate_of,
    'year', IIF(duplicate_of IS NULL, NULL, year)
)) WHERE value IS NOT NULL ORDER BY 2;
INSERT INTO decisions
SELECT 'listing', digest(car), key, IIF(key IN ('suspect', 'unsure_color'), 'model', 'source'),
       value, 'unsure', car % 97 / 160.0, datetime()
FROM cars, json_each(json_object(
    'make', make, 'model', model, 'year', year, 'color', color,
    'unsure_color', IIF(car % 10, NULL, 'silver'),
    'suspect', IIF(car % 20, NULL, '{"make": "Kia", "model": "Rio"}')
)) WHERE value IS NOT NULL;
"""


def fill(workspace, photos):
    files = [DATA / "dealers" / row["path"] for row in dealer_table("labels.csv")]
    (workspace.root / "raw").mkdir(parents=True)
    for number, file in enumerate(files):
        shutil.copy(file, workspace.root / "raw" / f"{number}.jpg")
    known = [(make, m) for make, models in workspace.names.families().items() for m in models]
    cars = [
        (car, make, model if car % 50 else f"Zephyra {car % 900}", 1990 + car % 35, color)
        for car in range(photos // 10)
        for (make, model), color in [(known[car % len(known)], COLORS[car % len(COLORS)])]
    ]
    with workspace.catalog(create=True) as catalog:
        catalog.execute("SELECT 1").connection.create_function("digest", -1, digest)
        catalog.execute("PRAGMA cache_size = -500000")
        catalog.execute("CREATE TEMP TABLE cars (car, make, model, year, color)")
        catalog.executemany("INSERT INTO cars VALUES (?, ?, ?, ?, ?)", cars)
        catalog.execute("CREATE TEMP TABLE files (file INTEGER PRIMARY KEY, size, stamp)")
        for number in range(len(files)):  # with its stamp, no stage doubts the made-up hash
            about = (workspace.root / "raw" / f"{number}.jpg").stat()
            catalog.execute(
                "INSERT INTO files VALUES (?, ?, ?)", (number, about.st_size, stamp_of(about))
            )
        catalog.executescript(f"BEGIN; {FILL} COMMIT")


def fill_cache(workspace):
    """What `clean` would have measured, so that it finds nothing new. `balance` needs it."""
    with tempfile.TemporaryDirectory() as folder:
        small = vmmr_data.Workspace(folder)
        vmmr_data.import_photos(
            small, (DATA / "dealers" / dealer_table("labels.csv")[0]["path"]).parent
        )
        vmmr_data.clean(small)
        with small.catalog() as catalog, open_cache(small) as cache:
            notes = catalog.execute("SELECT * FROM notes").fetchall()
            size = len(cache.value("SELECT fingerprint FROM pictures")) // 2
    vectors = np.random.default_rng(0).normal(0, size**-0.5, (1009, size)).astype(np.float16)
    with workspace.catalog() as catalog, open_cache(workspace) as cache, cache.transaction():
        catalog.executemany("REPLACE INTO notes VALUES (?, ?)", notes)
        hashes = catalog.column("SELECT DISTINCT sha256 FROM photos")
        cache.execute("PRAGMA cache_size = -500000")
        cache.executemany(
            "INSERT INTO pictures VALUES (?, NULL, 1, ?, 0, 800, 600, 50, 240, 10, 0, 1)",
            ((sha256, vectors[n % len(vectors)].tobytes()) for n, sha256 in enumerate(hashes)),
        )
    vmmr_data.clean(workspace)
