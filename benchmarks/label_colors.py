"""How many photos `label` colors, and how many rightly, with the true colors hidden from it.

python benchmarks/label_colors.py
"""

import random
import shutil
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from harness import DATA, HERE, dealer_table, print_table, write_csv

import vmmr_data
from vmmr_data.core.images import open_photo
from vmmr_data.labeling.color_reader import load_color_reader

sys.path.append(str(HERE.parent / "scripts"))
from color_examples import FOLDERS, from_afar

FOLDED = {color: folder for folder, colors in FOLDERS.items() for color in colors}


def labelled(scratch, name, rows, as_is=False):
    """The workspace, and its kept photos once they are labelled."""
    workspace, table = vmmr_data.Workspace(scratch / name), scratch / f"{name}.csv"
    write_csv(table, rows)
    vmmr_data.import_photos(workspace, table, vmmr_data.ImportOptions(as_is=as_is))
    summary = vmmr_data.label(workspace)
    print(f"{name}\n{summary}\n", file=sys.stderr)
    assert ("source" in summary.sources) == ("color" in rows[0]), "the colors were not hidden"
    return workspace, list(vmmr_data.list_photos(workspace, status="kept", decisions=True))


def scored(name, pairs):
    """`pairs`: our color or None, and the true one."""
    right = [ours == true for ours, true in pairs if ours]
    share = f"{np.mean(right):.1%}" if right else ""
    return [name, len(pairs), f"{len(right) / len(pairs):.1%}", share, sum(right)]


def web_pictures(scratch):
    truth = {}
    for number, file in enumerate(sorted(DATA.glob("colors/test/*/*"))):
        # Out of its folder, whose name `import` would read as the color.
        truth[shutil.copy(file, scratch.resolve() / f"{number}{file.suffix}")] = file.parent.name
    workspace, photos = labelled(scratch, "colors", [{"path": file} for file in truth], as_is=True)
    yield from by_pass("9-color test photos", photos, truth)

    vmmr_data.import_photos(workspace, DATA / "colors/train", vmmr_data.ImportOptions(as_is=True))
    summary = vmmr_data.label(workspace)
    print(f"with seeds\n{summary}\n", file=sys.stderr)
    assert summary.seeds, "the folders' names were not read as colors"
    photos = vmmr_data.list_photos(workspace, status="kept", decisions=True)
    tested = [photo for photo in photos if Path(photo["source"]) in truth]
    yield from by_pass("the same, with the training photos as seeds", tested, truth)


def by_pass(name, photos, truth):
    assert all(photo["color_source"] != "source" for photo in photos), "a color was not hidden"
    pairs = [(FOLDED.get(p["color"], p["color"]), truth[Path(p["source"])]) for p in photos]
    yield scored(name, pairs)
    for reason in ("pass 1", "pass 2"):
        own = [p["decisions"].get("color", {}).get("reason") == reason for p in photos]
        yield scored(
            f"... by {reason}", [(o and a, b) for o, (a, b) in zip(own, pairs, strict=True)]
        )


def dealer(scratch):
    rows = [row for row in dealer_table("labels.csv") if row["path"].startswith("lot-b")]
    hidden = [{"path": DATA / "dealers" / row["path"], "listing": row["listing"]} for row in rows]
    workspace, photos = labelled(scratch, "lot-b", hidden)
    said = {str(h["path"].resolve()): row for h, row in zip(hidden, rows, strict=True)}

    def alike(color):
        return "grey" if color == "silver" else color

    truth = {row["listing"]: alike(workspace.names.color(row["color"])) for row in rows}
    ours = defaultdict(lambda: None)
    ours.update({said[p["source"]]["listing"]: alike(p["color"]) for p in photos})
    yield scored("a dealer's listings", [(ours[name], true) for name, true in truth.items()])

    vmmr_data.crop(workspace)
    photos = list(vmmr_data.list_photos(workspace, status="kept"))
    reader, chance, crops = load_color_reader(), random.Random(0), []
    for photo in photos:
        crops.append(
            np.asarray(open_photo(workspace.root / photo["path"]).image.crop(photo["box"]))
        )
    for name, shown in (("alone", crops), ("from afar", [from_afar(c, chance) for c in crops])):
        found = reader.probabilities(shown)
        colors = [alike(reader.colors[row.argmax()]) if row.max() > 0.6 else None for row in found]
        true = [truth[said[photo["source"]]["listing"]] for photo in photos]
        yield scored(f"its crops, each {name}", list(zip(colors, true, strict=True)))

    stated = [{**h, "color": row["color"]} for h, row in zip(hidden, rows, strict=True)]
    labelled(scratch, "lot-b-stated", stated)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        results = [*web_pictures(Path(folder)), *dealer(Path(folder))]
    print_table(["on", "count", "labelled", "of those right", "right"], results)
