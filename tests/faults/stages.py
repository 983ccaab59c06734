"""Every stage on one tiny workspace: how it stood before, and after an undisturbed run."""

import hashlib
import re
import shlex
import shutil
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from crawling.dealer_site import advert
from faults.mishaps import run
from filming import film
from samples import Lot, drawn_car, encoded

import vmmr_data
from vmmr_data.cli.app import app

SETTINGS = """
crawl.delay = 0
crop.min_confidence = 0
balance = {by = "make", size = 64, min_photos = 3}
train.backbone = "resnet18"
search = {detect_size = 256, detect_rate = 2}
"""
PLACE = "přesunuto #1 100% 車"  # the name of each copy of the workspace
BODIES = {"Kia": "van", "Audi": "hatchback"}
COLORS = ("red", "blue", "green", "yellow")


class Stage(NamedTuple):
    follows: str | None
    command: str
    writes_in: str  # a folder of the workspace


STAGES = {
    "crawl": Stage(None, "crawl {site}", "raw"),
    "import": Stage("crawl", "import {table}", "raw"),
    "set": Stage("import", "set {listings} --view exterior --year 2001", "raw"),
    "clean": Stage("set", "clean", "cache"),
    "crop": Stage("clean", "crop", "."),
    "label": Stage("crop", "label", "cache"),
    "balance": Stage("label", "balance cars --target 7", "datasets"),
    "export": Stage("balance", "export cars --format huggingface", "exports"),
    "train": Stage("export", "train cars", "models"),
    "evaluate": Stage("train", "evaluate cars", "models"),
    "report": Stage("evaluate", "report cars", "."),
    "search": Stage("report", "search cars 'a red car' {video} --annotate", "cache"),
    "balance anew": Stage("report", "balance cars --target 8", "datasets"),
    "train anew": Stage("balance anew", "train cars", "models"),
    "forget": Stage("report", "forget {site_root} --yes", "datasets"),
    "build": Stage("set", "build {table} {site}", "models"),
}
_INDEXED = r'"was_indexed":\w+'
_TIME = r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d\+00:00)?)?"


class Story:
    """Each stage is run undisturbed once, when a test first needs it."""

    def __init__(self, folder, site):
        self.folder, self.site = folder, site
        self.lot = Lot(folder / "lot", vmmr_data.Workspace(folder / "unused"))
        for make, body in BODIES.items():
            for car, color in enumerate(COLORS[:3]):
                for number in range(2 - car % 2):
                    name, listing = f"{make}{car}-{number}", f"{make}{car}"
                    self.lot.add(name, drawn_car(name, body, color), make=make, listing=listing)
        self.lot.add("copy", drawn_car("Kia0-0").reduce(2), make="Kia", listing="Kia0")
        listings = {photo["listing"] for photo in self.lot.bring_in().values()}
        for car, (make, body) in enumerate(BODIES.items()):
            photos = {f"/photos/{car}-{n}.jpg": drawn_car(f"{car}{n}", body, "white") for n in "ab"}
            site.pages |= {path: encoded(picture) for path, picture in photos.items()}
            site.pages[f"/car/{car}"] = advert(make, "Rio" if car == 0 else "A3", 2016, [*photos])
            listings.add(f"{site.url}/car/{car}")
        site.list_cars(["/car/0", "/car/1"])
        frame = np.asarray(drawn_car("video").reduce(2))
        self.words = {
            "site": site.stock,
            "site_root": site.url,
            "table": shlex.quote(str(self.lot.folder / "photos.csv")),
            "video": shlex.quote(str(film(folder / "street.mp4", [frame] * 8))),
            "listings": shlex.join(sorted(listings)),
        }
        self.undisturbed = cache(self._undisturbed)

    def arguments(self, stage):
        return shlex.split(STAGES[stage].command.format(**self.words))

    def before(self, stage, root):
        if follows := STAGES[stage].follows:
            return self.after(follows, root)
        root.mkdir()
        (root / "vmmr.toml").write_text(SETTINGS)
        return root

    def after(self, stage, root):
        self.undisturbed(stage)
        return shutil.copytree(self.folder / f"after {stage}", root)

    def _undisturbed(self, stage):
        """Its steps and its result. The workspace then moves, so that no copy can lean on it."""
        root = self.before(stage, self.folder / PLACE)
        outcome = run(root, self.arguments(stage))
        assert outcome.status == 0, outcome.stderr
        result = self.contents(root)
        root.rename(self.folder / f"after {stage}")
        return outcome.steps, result

    def contents(self, root):
        """All that a user can see, apart from when and where it was made."""
        places = str(root.parent), str(self.folder)
        passing = re.compile("|".join([*map(re.escape, places), _TIME, _INDEXED]).encode())
        found = {}
        for path, file in files(root).items():
            if not path.startswith(("cache/", ".locks/", "catalog.sqlite")):
                found[path] = hashlib.sha256(passing.sub(b"", file.read_bytes())).hexdigest()
        for photo in vmmr_data.list_photos(root, decisions=True):
            found[photo["id"]] = photo | {"added_at": None}
        return found

    def finish(self, stage, root):
        """Run the stage once more, and see that nothing tells of what went before."""
        command(root, *self.arguments(stage))
        found, whole = self.contents(root), self.undisturbed(stage)[1]
        differing = [key for key in found | whole if found.get(key) != whole.get(key)]
        assert not differing, differing
        assert (checked := vmmr_data.check(root)).ok, str(checked)


def command(root, *arguments):
    """In this process, where the networks are loaded already."""
    assert not app([*map(str, arguments), "-w", str(root)], standalone_mode=False)


def files(root):
    paths = (path for path in Path(root).rglob("*") if path.is_file())
    return {path.relative_to(root).as_posix(): path for path in paths}


def every_byte(root):
    return {path: file.read_bytes() for path, file in files(root).items()}


def flip_a_byte(file):
    """In the middle, where a JPEG still decodes."""
    data = bytearray(file.read_bytes())
    data[len(data) // 2] ^= 1
    file.write_bytes(data)


def follow_repairs(root, problems):
    """Do what each repair says, by its words."""
    for problem in problems:
        repair, paths = problem.repair, [root / path for path in problem.paths]
        if named := re.match(r"delete (/.*), since", repair):
            shutil.rmtree(named[1])
        elif named := re.match(r"rename it to (.*)", repair):
            paths[0].rename(named[1])
        elif re.search(r"delete (them|those)|move (them|the folder|the rest) out", repair):
            for path in paths:
                shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
        if problem.command:
            assert f"`{problem.command}`" in repair
            program, *arguments, flag, place = shlex.split(problem.command)
            assert (program, flag, place) == ("vmmr-data", "-w", str(root))
            command(root, *arguments, *["--yes"] * (arguments[0] == "forget"))
