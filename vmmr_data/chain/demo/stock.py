"""The demo dealer's cars: drawn, or real ones from a table."""

import io
import random
from pathlib import Path

from PIL import Image

from vmmr_data.chain.demo import drawings
from vmmr_data.chain.demo.site import Advert
from vmmr_data.core.errors import VmmrError
from vmmr_data.core.files import write_atomic
from vmmr_data.curation.importing.tables import read_table

# Made-up names, so that nobody takes the drawings for real cars: make, model, body, cars.
_RANGE = (
    ("Demo", "Hatch", "hatchback", 10),
    ("Demo", "Pickup", "pickup", 7),
    ("Sample", "Van", "van", 6),
    ("Sample", "Coupe", "coupe", 4),
)
_EXAMPLES_PER_VIEW = 16


def adverts_from_table(table: Path) -> list[Advert]:
    adverts: dict[str, Advert] = {}
    for line, path, cells in read_table(table):
        if path is None or not path.is_file():
            raise VmmrError(f"{table}, line {line}: no photo at {path or 'an empty path'}")
        facts = [cells.get(name) for name in ("make", "model", "year", "color")]
        title = cells.get("title") or " ".join(filter(None, facts[:3]))
        name = cells.get("listing", str(path))
        advert = adverts.setdefault(
            name, Advert(name, title, facts[0], facts[1], facts[2], facts[3])
        )
        advert.photos.append(path)
    if not adverts:
        raise VmmrError(f"{table} lists no photos")
    return list(adverts.values())


def drawn_adverts(folder: Path) -> list[Advert]:
    """With the faults of a real lot: cabins, close-ups, reposts and a broken file."""
    chance = random.Random(1)
    adverts = []
    for make, model, body, cars in _RANGE:
        for number in range(cars):
            color, paint = chance.choice(list(drawings.PAINTS.items()))
            year, name = str(chance.randrange(2015, 2025)), f"{model}-{number}"
            shots = [drawings.draw_exterior(drawings.BODIES[body], paint, chance) for _ in range(4)]
            shots += [drawings.draw_interior(chance), drawings.draw_detail(paint, chance)]
            if number % 3 == 0:
                shots.append(shots[0].crop((20, 15, 620, 465)).resize((480, 360)))
            files = [_save(shot, folder / name / f"{i}.jpg") for i, shot in enumerate(shots)]
            adverts.append(Advert(name, f"{year} {make} {model}", make, model, year, color, files))
    broken = folder / "broken.jpg"
    write_atomic(broken, adverts[0].photos[0].read_bytes()[:3000])
    adverts[0].photos.append(broken)
    return adverts


def draw_view_examples(folder: Path) -> None:
    """Labelled pictures for `fit_views`, none of which is on the site."""
    chance = random.Random(2)
    bodies = list(drawings.BODIES.values())
    for number in range(_EXAMPLES_PER_VIEW):
        paint = chance.choice(list(drawings.PAINTS.values()))
        pictures = {
            "exterior": drawings.draw_exterior(bodies[number % len(bodies)], paint, chance),
            "interior": drawings.draw_interior(chance),
            "detail": drawings.draw_detail(paint, chance),
        }
        for view, picture in pictures.items():
            _save(picture, folder / view / f"{number}.jpg")


def _save(picture: Image.Image, path: Path) -> Path:
    encoded = io.BytesIO()
    picture.save(encoded, "JPEG", quality=88)
    write_atomic(path, encoded.getvalue())
    return path
