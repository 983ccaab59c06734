"""The parsers that `fuzz.py` tries. Each takes bytes, and comes with valid samples to mutate."""

import io
import json
import os
import tempfile
import tomllib
import zipfile
from collections.abc import Callable
from dataclasses import asdict, astuple
from pathlib import Path

from PIL import Image
from scrapy import Request

import vmmr_data
from vmmr_data.augment.generations import Generations
from vmmr_data.core import addresses
from vmmr_data.core.images import decode
from vmmr_data.curation.importing.sources import read_source
from vmmr_data.curation.importing.trees import tree_entries
from vmmr_data.searching.scoring.annotations import read_annotations
from vmmr_data.spiders import sitemaps
from vmmr_data.spiders.privacy import about_the_car, statement_of
from vmmr_data.spiders.reading import DetailPage, load_profile, read_page, sizes
from vmmr_data.spiders.reading.literals import flight_rows, parse_script
from vmmr_data.spiders.reading.state import entries

ROOT = Path(__file__).resolve().parent.parent
SAMPLES = tomllib.loads(Path(__file__).with_name("fuzz_samples.toml").read_text("utf-8"))
SCRATCH = tempfile.TemporaryDirectory()
WORKSPACE = vmmr_data.Workspace(SCRATCH.name)
NAMES = WORKSPACE.names
PAGE = """<h1>2016 Kia Rio</h1><a href=/car/1><img src=/1.jpg></a>
    <script id=ng-state>{"a": {"car": {"make": {"title": "Kia"}, "id": 7}}}</script>"""


def text(data: bytes) -> str:
    """As an argument or a file's name arrives."""
    return os.fsdecode(data)


def saved(name: str, data: bytes) -> Path:
    path = Path(SCRATCH.name, name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def storable(*values: object) -> None:
    """Fails for what the catalog could not hold, such as half of a surrogate pair."""
    json.dumps(values, ensure_ascii=False, default=str).encode()


def page(data: bytes) -> None:
    url, _, html = data.decode(errors="replace").partition("\n")
    read = read_page(html, f"https://dealer.example{url}", NAMES)
    storable(asdict(read), isinstance(read, DetailPage) and astuple(statement_of(read, NAMES)))


def script(data: bytes) -> None:
    list(entries([parse_script(text(data)), *flight_rows(text(data))], "script"))


def address(data: bytes) -> None:
    url = addresses.start_address(text(data))
    storable(Request(url).url, addresses.page_key(url), sitemaps.shape(url), sizes.traits(url))
    assert addresses.same_site(url, url)


def profile(data: bytes) -> None:
    read_page(PAGE, "https://aaaauto.cz/", NAMES, load_profile(saved("profile.toml", data)))


def settings(data: bytes) -> None:
    vmmr_data.Workspace(saved("workspace/vmmr.toml", data).parent).names.read_title("VW Golf")


def name(data: bytes) -> None:
    title, make, model, year, *_ = *text(data).split("|"), None, None, None
    storable(astuple(NAMES.resolve(title=title, make=make, model=model, year=year)))
    NAMES.color(title)
    about_the_car(title, NAMES)


def folders(data: bytes) -> None:
    root = Path("/photos")
    lines = text(data).replace("\0", "").splitlines()
    # No system takes a longer name or path.
    paths = ("/".join(part[:255] for part in line.split("/") if part)[:4000] for line in lines)
    photos = [root / f"{path}.jpg" for path in paths]
    for as_is in (False, True):
        storable(*(astuple(e.car.statement) for e in tree_entries(root, photos, NAMES, as_is)))


def source(path: Path) -> None:
    for entry in read_source(path, WORKSPACE, as_is=False).entries:
        storable(entry.car.name, entry.car.stock, astuple(entry.car.statement))
        assert all(abs(side) < 2**31 for side in (entry.facts and entry.facts.box) or ())


def sheet(data: bytes) -> None:
    with zipfile.ZipFile(path := saved("table.xlsx", b""), "w") as book:
        for member, content in {**SAMPLES["workbook"], "xl/worksheets/sheet1.xml": data}.items():
            book.writestr(member, content)
    source(path)


def generations(data: bytes) -> None:
    options = vmmr_data.BalanceOptions(by="generation", generations=str(saved("spans.csv", data)))
    Generations(options, NAMES).name("Škoda", "Octavia", 2010)


def photo(data: bytes) -> None:
    whole, reduced = decode(data), decode(data, at_least=8)
    assert whole.image.mode == reduced.image.mode == "RGB"
    assert whole.image.size == whole[1:] == reduced[1:]


def _photos() -> list[bytes]:
    exif = Image.Exif()
    exif[274] = 6
    files = []
    for kind, progressive in (("JPEG", True), ("JPEG", False), ("PNG", False), ("WEBP", False)):
        picture = Image.radial_gradient("L").resize((48, 32)).convert("RGB")
        picture.save(file := io.BytesIO(), kind, progressive=progressive, exif=exif)
        files.append(file.getvalue())
    return files


def _pages() -> list[bytes]:
    files = sorted(ROOT.glob("tests/reading/sites/*.toml"))
    sites = (site for file in files for site in tomllib.loads(file.read_text("utf-8")).values())
    pages = (f"{site['url']}\n{site['html']}" for site in sites)
    values = {"{n}": "12", "{make}": "Kia", "{model}": "Rio", "{year}": "2019", "{slug}": "kia-rio"}
    filled = []
    for html in pages:
        for mark, value in values.items():
            html = html.replace(mark, value)
        filled.append(html.encode())
    return filled


def _descriptions() -> list[bytes]:
    files = sorted(ROOT.glob("tests/querying/descriptions/*.txt"))
    cases = (line.split(b" => ") for file in files for line in file.read_bytes().splitlines())
    return [case[0] for case in cases if b"|" in case[-1]]


def _listed(kind: str) -> Callable[[], list[bytes]]:
    return lambda: [sample.encode() for sample in SAMPLES[kind]]


TARGETS: dict[str, tuple[Callable[[bytes], object], Callable[[], list[bytes]]]] = {
    "page": (page, _pages),
    "script": (script, _pages),
    "address": (address, _listed("address")),
    "sitemap": (sitemaps.read_sitemap, _listed("sitemap")),
    "profile": (profile, _listed("profile")),
    "settings": (settings, _listed("settings")),
    "name": (name, _listed("name")),
    "query": (lambda data: str(vmmr_data.query(text(data))), _descriptions),
    "folders": (folders, _listed("folders")),
    "csv": (lambda data: source(saved("table.csv", data)), _listed("csv")),
    "jsonl": (lambda data: source(saved("table.jsonl", data)), _listed("jsonl")),
    "xlsx": (sheet, _listed("xlsx")),
    "boxcars": (
        lambda data: source(saved("set/json_data/dataset.json", data).parents[1]),
        _listed("boxcars"),
    ),
    "generations": (generations, _listed("generations")),
    "annotations": (lambda data: read_annotations(saved("gt.txt", data), NAMES), _listed("boxes")),
    "photo": (photo, _photos),
}
