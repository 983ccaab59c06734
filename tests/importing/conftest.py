import io
import itertools

import pytest
from PIL import Image


@pytest.fixture
def source(tmp_path):
    (tmp_path / "source").mkdir()
    return tmp_path / "source"


@pytest.fixture
def make_photos(source):
    """Writes a different small JPEG at each path under `source`."""
    numbers = itertools.count()

    def make(*paths, size=(64, 48)):
        for path in paths:
            buffer = io.BytesIO()
            Image.new("RGB", size, "grey").save(buffer, "JPEG", comment=str(next(numbers)))
            (source / path).parent.mkdir(parents=True, exist_ok=True)
            (source / path).write_bytes(buffer.getvalue())

    return make


@pytest.fixture
def rows(workspace, source):
    """The catalog's photos, each with its listing's VIN and stock id, by path under `source`."""

    def read():
        with workspace.catalog() as catalog:
            found = catalog.execute(
                """SELECT p.*, l.vin, l.stock FROM photos p JOIN listings l ON l.id = p.listing
                   ORDER BY p.stamp IS NOT NULL"""
            )
            return {row["source"].removeprefix(f"{source}/"): dict(row) for row in found}

    return read
