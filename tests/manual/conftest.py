"""The folder in which a reader of the manual works: the files that it names, and a workspace.

The photos are real and their labels are not, so these tests show only that the examples run.
"""

import shutil

import numpy as np
import openpyxl
import pytest
from filming import film
from PIL import Image

import vmmr_data
from vmmr_data.chain.demo.site import Advert, Site

VEHICLES = [("Toyota", "Prius", "2014"), ("Skoda", "Octavia", "2016"), ("VW", "Golf", "2015")]
ADVERT = """<h1>VW Golf 1.6 TDI</h1>
<dl><dt>Erstzulassung<dd>03/2016<dt>Farbe<dd>Blau</dl>
<div class="gallery"><img src="/p/17/1.jpg"><img src="/p/17/2.jpg"></div>"""


@pytest.fixture(scope="module")
def adverts(dealer_rows):
    shots = {}
    for row in dealer_rows:
        if row["view"] == "exterior" and row["path"].startswith("lot-b"):
            shots.setdefault(row["listing"], []).append(row["file"])
    cars = [files[:2] for files in shots.values() if files[1:]][:16]
    return [
        Advert(str(car), f"{year} {make} {model}({car})", make, model, year, "white", files)
        for car, files in enumerate(cars)
        for make, model, year in [VEHICLES[car % 3]]
    ]


@pytest.fixture(scope="module")
def site(adverts):
    with Site(adverts[:12]) as site:
        yield site


@pytest.fixture(scope="module")
def desk(tmp_path_factory, adverts, site):
    desk = tmp_path_factory.mktemp("desk")
    for car, advert in enumerate(adverts):
        folder = desk / ("photos" if car < 12 else "street") / advert.title
        folder.mkdir(parents=True)
        for file in advert.photos:
            shutil.copy(file, folder)
    photo = adverts[-1].photos[0]
    for name in ("photo.jpg", "car.jpg", "street.jpg", "examples/exterior/1.jpg"):
        (desk / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(photo, desk / name)
    shutil.copytree(desk / "street", desk / "stanford_cars" / "train")
    book = openpyxl.Workbook()
    for row in [("path", "title"), ("photo.jpg", "2014 Toyota Prius")]:
        book.active.append(row)
    book.save(desk / "stock.xlsx")

    frames = [np.asarray(Image.open(photo).resize((320, 240)))] * 3
    (desk / "footage").mkdir()
    for name in ("camera", "gate", "yard", "footage/1"):
        film(desk / f"{name}.mp4", frames)
        (desk / f"{name}.csv").write_text("frame,left,top,width,height\n1,20,40,280,160")
    (desk / "gt.txt").write_text("1,7,20,40,280,160")
    (desk / "report.txt").write_text("A white Kia left the scene.")
    (desk / "advert.html").write_text(ADVERT)

    workspace = desk / "workspace"
    workspace.mkdir()
    (workspace / "vmmr.toml").write_text("[aliases.colors]\nNardo = 'grey'")
    vmmr_data.build(workspace, site.url)
    shutil.copytree(workspace / "models/cars", workspace / "models/cars.previous")
    vmmr_data.balance(workspace, "vans")
    vmmr_data.search(workspace, "cars", "white Prius", desk / "camera.mp4")
    return desk
