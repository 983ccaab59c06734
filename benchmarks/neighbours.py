"""Searches as many fingerprints as the thesis had photos, and checks the result against a scan.

python benchmarks/neighbours.py [--photos 331000]

The fingerprints are generated: cars of one model and photos of one car lie close together, and
every tenth photo is a copy of another at a cosine between 0.6 and 0.95.
"""

import argparse
import resource
import time

import numpy as np
from harness import peak_megabytes, print_table

from vmmr_data.curation.cleaning.duplicates.fingerprints import nearest

SIZE = 128
CHECKED = 2000


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def generate(photos, chance):
    """Row 10 n + 1 is a copy of row 10 n."""

    def directions(number):
        return unit(chance.standard_normal((number, SIZE), np.float32))

    cars = photos // 12
    of_car = 0.5 * directions(500)[chance.integers(500, size=cars)] + 0.5 * directions(cars)
    vectors = unit(of_car[chance.integers(cars, size=photos)] + 0.7 * directions(photos))
    originals = vectors[: photos - 1 : 10]
    cosines = chance.uniform(0.6, 0.95, (len(originals), 1))
    vectors[1::10] = unit(cosines * originals + np.sqrt(1 - cosines**2) * directions(len(cosines)))
    return vectors.astype(np.float16)


def search(vectors, rows):
    start = time.perf_counter()
    found = np.concatenate([others for _, others, _ in nearest(vectors, rows)])
    return found, time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--photos", type=int, default=331_000)
    photos = parser.parse_args().photos
    chance = np.random.default_rng(0)
    vectors = generate(photos, chance)
    found, seconds = search(vectors, np.arange(photos))
    checked = chance.choice(photos, CHECKED, replace=False)
    exact, _ = search(vectors, checked)  # so few rows are scanned
    shared = [len({*a[1:4]} & {*b[:4]}) / 3 for a, b in zip(exact, found[checked], strict=True)]
    copies = np.arange(1, photos, 10)
    met = (copies - 1 == found[copies, :4].T) | (copies == found[copies - 1, :4].T)
    rows = [
        [f"all {photos:,} photos", f"{seconds:.0f} s"],
        ["100 new photos against all", f"{search(vectors, checked[:100])[1]:.1f} s"],
        ["peak memory", f"{peak_megabytes(resource.getrusage(resource.RUSAGE_SELF)):,.0f} MB"],
        [f"recall of the three nearest, on {CHECKED:,} photos", f"{np.mean(shared):.2%}"],
        ["copies within the three nearest", f"{met.any(axis=0).mean():.2%}"],
    ]
    print_table(["", "measured"], rows)


if __name__ == "__main__":
    main()
