"""A plain albumentations script on a process pool. Runs in the peers' environment.

python balance_peer.py JOBS.json FOLDER, where a job is [source, target, filter or null]
"""

import json
import sys
from multiprocessing import Pool
from pathlib import Path

import albumentations as A
import cv2

FILTERS = {
    "lighter": A.RandomBrightnessContrast((0.08, 0.25), 0, p=1),
    "saturation": A.HueSaturationValue(0, (20, 60), 0, p=1),
    "blur": A.GaussianBlur(sigma_limit=(1, 2.5), p=1),
    "invert": A.InvertImg(p=1),
    "contrast": A.RandomBrightnessContrast(0, (0.2, 0.6), p=1),
    "affine": A.Affine(scale=(0.88, 1), rotate=(-7, 7), shear=(-6, 6), p=1),
    "grayscale": A.ToGray(p=1),
    "hist": A.Equalize(p=1),
    "foggy": A.RandomFog(p=1),
    "rainy": A.RandomRain(p=1),
    "drops": A.Spatter(mode="rain", p=1),
}
RESIZE = A.SmallestMaxSize(448, interpolation=cv2.INTER_AREA)


def write(job):
    source, target, filters = job
    image = cv2.imread(source, cv2.IMREAD_COLOR_RGB)
    if min(image.shape[:2]) > 448:
        image = RESIZE(image=image)["image"]
    for name in filters.split("+") if filters else []:
        image = FILTERS[name](image=image)["image"]
    path = Path(sys.argv[2], target)
    path.parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(path, cv2.cvtColor(image, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, 92])


if __name__ == "__main__":
    with Pool(initializer=cv2.setNumThreads, initargs=[0]) as pool:
        pool.map(write, json.loads(Path(sys.argv[1]).read_text()), chunksize=16)
