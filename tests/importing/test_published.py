"""Small sets made to the published layouts."""

import json

import numpy as np
import pytest
from scipy.io import savemat

from vmmr_data.core.errors import VmmrError
from vmmr_data.curation.importing.options import ImportOptions
from vmmr_data.curation.importing.stage import import_photos

BOX = ["bbox_x1", "bbox_y1", "bbox_x2", "bbox_y2"]
CLASSES = np.array([["AM General Hummer SUV 2000", "FIAT 500 Abarth 2012"]], dtype=object)


def struct(fields, *records):
    return np.array([list(records)], dtype=[(field, object) for field in fields])


def facts(rows):
    columns = ("make", "model", "year", "color", "split", "box")
    return {path: tuple(row[name] for name in columns) for path, row in rows().items()}


def write_devkit(source):
    (source / "devkit").mkdir()
    savemat(source / "devkit/cars_meta.mat", {"class_names": CLASSES})
    for name, label in (("devkit/cars_train_annos", 1), ("cars_test_annos_withlabels", 2)):
        records = struct([*BOX, "class", "fname"], (3, 4, 60, 40, label, "00001.jpg"))
        savemat(source / f"{name}.mat", {"annotations": records})


@pytest.mark.parametrize(("as_is", "fiat"), [(True, "FIAT"), (False, "Fiat")])
def test_stanford_devkit(workspace, source, make_photos, rows, as_is, fiat):
    write_devkit(source)
    make_photos("cars_train/00001.jpg", "cars_test/cars_test/00001.jpg")
    assert import_photos(workspace, source, ImportOptions(as_is=as_is)).layout == "Stanford Cars"
    box = "[3, 4, 60, 40]"
    assert facts(rows) == {
        "cars_train/00001.jpg": ("AM General", "Hummer SUV", 2000, None, "train", box),
        "cars_test/cars_test/00001.jpg": (fiat, "500 Abarth", 2012, None, "test", box),
    }


def test_boxes_of_resized_photos_are_left_out(workspace, source, make_photos, rows, caplog):
    write_devkit(source)
    make_photos("train/00001.webp", size=(32, 32))
    import_photos(workspace, source)
    assert facts(rows)["train/00001.webp"][-2:] == ("train", None)
    assert "boxes are left out" in caplog.text


def test_stanford_in_one_folder(workspace, source, make_photos, rows):
    fields = ["relative_im_path", *BOX, "class", "test"]
    records = struct(fields, ("car_ims/000001.jpg", 3, 4, 60, 40, 2, 1))
    savemat(source / "cars_annos.mat", {"annotations": records, "class_names": CLASSES})
    make_photos("car_ims/000001.jpg")
    import_photos(workspace, source)
    assert [*facts(rows).values()] == [("Fiat", "500 Abarth", 2012, None, "test", "[3, 4, 60, 40]")]


def test_compcars_web_and_surveillance(workspace, source, make_photos, rows):
    web, unknown = "data/image/2/3/2012/a.jpg", "data/image/1/1/unknown/b.jpg"
    make_photos(web, unknown, "data/part/2/3/2012/1/c.jpg", "sv_data/image/1/d.jpg")
    for path, text in {
        "data/label/2/3/2012/a.txt": "4\r\n1\r\n5 6 50 40\r\n",
        "data/train_test_split/classification/train.txt": "2/3/2012/a.jpg\r\n",
        "data/misc/attributes.txt": "",
        "sv_data/test_surveillance.txt": "1/d.jpg\n",
    }.items():
        (source / path).parent.mkdir(parents=True, exist_ok=True)
        (source / path).write_text(text)

    def cells(*table):
        return np.array(table, dtype=object)

    names = {
        "make_names": cells(["Audi"], ["Benz"]),
        "model_names": cells(["Audi A3 hatchback"], [""], ["Benz C Class AMG"]),
    }
    savemat(source / "data/misc/make_model_name.mat", names)
    classes = {"sv_make_model_name": cells(["Acura", "RDX", 12])}
    savemat(source / "sv_data/sv_make_model_name.mat", classes)
    savemat(source / "sv_data/color_list.mat", {"color_list": cells(["1/d.jpg", 9])})
    import_photos(workspace, source)
    assert facts(rows) == {
        web: ("Mercedes-Benz", "C Class AMG", 2012, None, "train", "[5, 6, 50, 40]"),
        unknown: ("Audi", "A3 hatchback", None, None, None, None),
        "sv_data/image/1/d.jpg": ("Acura", "RDX", None, "silver", "test", None),
    }


def test_boxcars(workspace, source, make_photos, rows):
    paths = ["uvoz/1/000000_000.png", "uvoz/1/000000_001.png", "uvoz/1/000001_000.png"]
    make_photos(*(f"images/{path}" for path in paths), "images/uvoz/1/000000_000_mask.png")
    instances = [{"path": path, "2DBB": [10, 10, 41, 26]} for path in paths]
    samples = [
        {"annotation": "skoda octavia combi mk2", "instances": instances[:2]},
        {"annotation": "skoda octavia sedan mk1", "instances": instances[2:]},
    ]
    splits = {"hard": {"train": [], "validation": [[0, 0]], "test": [], "types_mapping": {}}}
    (source / "json_data").mkdir()
    (source / "json_data/dataset.json").write_text(json.dumps({"samples": samples}))
    (source / "json_data/classification_splits.json").write_text(json.dumps(splits))
    summary = import_photos(workspace, source)
    assert (summary.photos, summary.listings) == (3, 2)
    assert set(facts(rows).values()) == {
        ("Skoda", "Octavia Combi MK2", None, None, "val", "[10, 10, 51, 36]"),
        ("Skoda", "Octavia Sedan MK1", None, None, None, "[10, 10, 51, 36]"),
    }
    # A benchmark's scores hold only for the photos of its split.
    other = source.parent / "other"
    assert import_photos(other, source, ImportOptions(as_is=True)).photos == 2


def test_damaged_annotations_name_the_cause(workspace, source):
    write_devkit(source)
    (source / "devkit/cars_meta.mat").write_text("damaged")
    with pytest.raises(VmmrError, match="cannot be read as a MATLAB file"):
        import_photos(workspace, source)


def test_the_real_stanford_devkit_agrees_with_its_label_table(real_data):
    from vmmr_data.core.names import Names
    from vmmr_data.curation.importing.published import stanford
    from vmmr_data.curation.importing.tables import read_table

    table = {row.path: row.cells for row in read_table(real_data / "stanford" / "labels.csv")}
    entries = list(stanford.read(real_data / "stanford", Names(), as_is=True))
    assert len(entries) == len(table)
    for path, car, facts in entries:
        assert facts.split == table[path]["split"]
        if facts.split == "train":
            said = (car.statement.make, car.statement.model, car.statement.year)
            assert said == tuple(table[path][name] for name in ("make", "model", "year"))
