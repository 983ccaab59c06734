"""Writes a search's results as JSON and as one self-contained page."""

from base64 import b64encode
from pathlib import Path

import msgspec
from jinja2 import Environment, PackageLoader, StrictUndefined

from vmmr_data.core.files import write_atomic
from vmmr_data.core.progress import counted
from vmmr_data.searching.results import SearchResults, clock, described
from vmmr_data.searching.video.sources import readable


def as_json(results: SearchResults) -> bytes:
    """Far faster than `asdict`, which matters with a box for every frame."""
    fields = {name: value for name, value in vars(results).items() if name != "trials"}
    return msgspec.json.encode(fields, enc_hook=lambda path: readable(str(path)))


def write_results(results: SearchResults) -> None:
    templates = Environment(
        loader=PackageLoader("vmmr_data", ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "clock": clock,
        "counted": counted,
        "described": described,
        "inline": _inline,
    }
    page = templates.get_template("searching/matches.html").render(results=results)
    write_atomic(results.json, as_json(results))
    write_atomic(results.page, page.encode(errors="replace"))


def _inline(jpeg: Path) -> str:
    return "data:image/jpeg;base64," + b64encode(jpeg.read_bytes()).decode()
