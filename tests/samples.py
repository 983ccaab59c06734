"""Photos for tests, and a short way to bring them into a workspace."""

import csv
import io
import random
from pathlib import Path

import vmmr_data
from vmmr_data.chain.demo import drawings


def encoded(image, kind="JPEG", **settings):
    buffer = io.BytesIO()
    image.save(buffer, kind, **{"quality": 90, **settings})
    return buffer.getvalue()


def drawn_car(seed, body="van", color="red"):
    chance = random.Random(seed)
    return drawings.draw_exterior(drawings.BODIES[body], drawings.PAINTS[color], chance)


def read_rows(table):
    with table.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


class Lot:
    """A folder and its table. Photos go by the names that a test gives them."""

    def __init__(self, folder, workspace):
        self.folder, self.workspace, self.rows = folder, workspace, {}
        folder.mkdir()

    def add(self, name, photo, **labels):
        """`photo` is a picture, a file or bytes. It is a listing of its own unless told."""
        if isinstance(photo, Path):
            photo = photo.read_bytes()
        data = photo if isinstance(photo, bytes) else encoded(photo)
        (self.folder / f"{name}.jpg").write_bytes(data)
        self.rows[name] = {"path": f"{name}.jpg", "listing": name, **labels}

    def add_cars(self, make, model, cars, photos=2, first=0, body="van", **labels):
        for car in range(first, first + cars):
            for number in range(photos):
                name = f"{model}{car}-{number}"
                said = {"make": make, "model": model, "listing": f"{model}{car}", **labels}
                self.add(name, drawn_car(name, body), **said)

    def bring_in(self, as_is=False, table="photos.csv"):
        table = self.folder / table
        with table.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, sorted({k for row in self.rows.values() for k in row}))
            writer.writeheader()
            writer.writerows(self.rows.values())
        vmmr_data.import_photos(self.workspace, table, vmmr_data.ImportOptions(as_is=as_is))
        return self.photos()

    def bring_in_drawings(self, as_is=False):
        """The view filter rejects drawings, so a person vouches for them."""
        ids = [photo["id"] for photo in self.bring_in(as_is).values()]
        vmmr_data.correct(self.workspace, ids, view="exterior")

    def clean(self, **options):
        self.bring_in()
        self.summary = vmmr_data.clean(self.workspace, vmmr_data.CleanOptions(**options))
        return self.photos()

    def photos(self, **filters):
        listed = vmmr_data.list_photos(self.workspace, **filters)
        return {Path(photo["source"]).stem: photo for photo in listed}


def reasons(photos):
    return {name: photo["reason"] for name, photo in photos.items()}
