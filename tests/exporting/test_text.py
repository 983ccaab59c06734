"""What cards and rows say, and what they keep to themselves."""

import json

import pytest
import yaml
from markdown_it import MarkdownIt
from samples import read_rows

import vmmr_data
from vmmr_data.augment.export.formats import FORMATS
from vmmr_data.core.datasets import read_description

DATES = {"first": "2026-03-01T10:00:00+00:00", "last": "2026-04-02T10:00:00+00:00"}


def cells(card):
    """The rendered rows of the card's tables, and every kind of token inside its text."""
    rows, kinds = [], set()
    for token in MarkdownIt().enable("table").parse(card.split("\n---\n", 1)[1]):
        kinds |= {token.type, *(child.type for child in token.children or ())}
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "inline" and token.level > 1:
            rows[-1].append("".join(child.content for child in token.children))
    return rows, kinds


def test_the_card_has_sources_dates_counts_and_settings(export, dataset, manifest):
    description = read_description(dataset)
    card = (export("csv").path / "README.md").read_text()
    rows, _ = cells(card)
    [source] = description["sources"]
    assert ["photos.csv", str(source["photos"]), source["first"][:10], source["last"][:10]] in rows
    splits = [row["split"] for row in manifest if row["class"] == "skoda"]
    assert [
        "1",
        "skoda",
        "Skoda",
        *(str(splits.count(s)) for s in ("train", "val", "test")),
    ] in rows
    assert ["target", "12"] in rows and ["make", "Kia, Skoda, Volvo"] in rows
    assert f"{len(manifest)} images" in card and description["made_at"][:10] in card


def test_outside_text_stays_text_on_the_card(export, rewrite, manifest):
    text = "` | <b>x</b> ![a](b)\n\n# h\r---\u2028\\"
    source = {"address": f"https://cars.example/{text}", "photos": 3, **DATES}
    rewrite(manifest, sources=[source], classes={"kia": {"make": text}})
    rows, kinds = cells((export("hf").path / "README.md").read_text())
    assert not kinds & {"html_inline", "html_block", "image", "link_open", "hr"}
    shown = "' ¦ <b>x</b> ![a](b) # h --- \\"
    assert [f"https://cars.example/{shown}", "3", "2026-03-01", "2026-04-02"] in rows
    assert ["0", "kia", shown, "12"] in [row[:4] for row in rows]


@pytest.mark.parametrize("name", ["no", "2024", "škoda.1"])
def test_a_name_stays_a_string_in_yaml(workspace, dataset, name):
    dataset.rename(workspace.dataset(name))
    card = (vmmr_data.export(workspace, name, "hf").path / "README.md").read_text()
    assert yaml.safe_load(card.split("---\n")[1])["pretty_name"] == name


def test_no_csv_cell_is_a_formula(export, rewrite, manifest):
    written = {
        **{text: f"'{text}" for text in ("=1+1", "+1", "-1", "@SUM(A1)", " =1", "＝1")},
        **{"\t=1": "\t'=1", "a;=1": "a;'=1", "a\r\n=1": "a\r\n'=1"},
        **{text: text for text in ('F-150, "XL"', "Citroën", "a=b")},
    }
    rows = zip(manifest, written, strict=False)
    rewrite([row | {"make": text, "listing": text} for row, text in rows])
    found = read_rows(export("csv").path / "images.csv")
    expected = sorted(text.replace("\r", "") for text in written.values())
    assert sorted(row["make"] for row in found) == sorted(r["listing"] for r in found) == expected


@pytest.mark.parametrize("format", FORMATS)
def test_local_folders_and_logins_stay_home(export, rewrite, dataset, manifest, snapshot, format):
    from pyarrow import parquet

    options = read_description(dataset)["options"]
    for number, row in enumerate(manifest):
        row |= {"listing": f"/private-folder/{number}/car", "car": r"C:\private-folder\car"}
    manifest[0]["source"] = address = "https://me:private-folder@cars.example/a.jpg"
    rewrite(
        manifest,
        options=options | {"generations": "/private-folder/g.csv", "test_source": address},
        sources=[*read_description(dataset)["sources"], {"address": address, "photos": 1, **DATES}],
    )
    folder = export(format).path
    assert not [name for name, data in snapshot(folder).items() if b"private-folder" in data]
    if format == "huggingface":
        rows = parquet.read_table(folder / "data").drop_columns("image").to_pylist()
        assert "private-folder" not in json.dumps(rows)
        assert len({row["listing"] for row in rows}) == len(manifest)
        assert "https://cars.example/a.jpg" in {row["source"] for row in rows}
