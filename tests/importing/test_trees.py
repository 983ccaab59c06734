import pytest

from vmmr_data.curation.importing.options import ImportOptions
from vmmr_data.curation.importing.stage import import_photos

VIN = "1HGCM82633A004352"
OTHER_VIN = "WVWZZZ1KZAW123456"


def labels(row):
    return row["make"], row["model"], row["year"]


def cars(rows):
    """The paths of each listing."""
    grouped = {}
    for path, row in sorted(rows.items()):
        grouped.setdefault(row["listing"], []).append(path)
    return sorted(grouped.values())


@pytest.mark.parametrize(
    ("folder", "expected"),
    [
        ("toyota/camry/2016", ("Toyota", "Camry", 2016)),
        ("cars/VW/Golf Plus/2011", ("Volkswagen", "Golf", 2011)),
        ("peugeot/2008/2015", ("Peugeot", "2008", 2015)),
        ("peugeot/2008", ("Peugeot", "2008", None)),
        ("Audi/A4/2012", ("Audi", "A4", 2012)),
        ("bmw/320/2012", ("BMW", "3 Series", 2012)),
        ("ford/2018/f-150", ("Ford", "F-150", 2018)),
        ("land-rover/range-rover-sport/2017", ("Land Rover", "Range Rover Sport", 2017)),
        ("Chrysler/Voyager/2001", ("Chrysler", "Voyager", 2001)),
        ("Hyundai/Genesis/2012", ("Hyundai", "Genesis", 2012)),
        ("zenvo/aurora/2024", ("Zenvo", "Aurora", 2024)),
        ("skoda/unknown/unknown", ("Skoda", None, None)),
        ("skoda/unknown/2016", ("Skoda", None, 2016)),
        ("Škoda", ("Skoda", None, None)),
        ("skoda_octavia", ("Skoda", "Octavia", None)),
        ("Skoda Octavia/2016", ("Skoda", "Octavia", 2016)),
        ("honda_civic_2002", ("Honda", "Civic", 2002)),
        ("2024/toyota/camry", ("Toyota", "Camry", None)),
        ("holiday", (None, None, None)),
    ],
)
def test_a_class_folder_labels_its_photos_and_each_is_its_own_listing(
    workspace, source, make_photos, rows, folder, expected
):
    make_photos(f"{folder}/1.jpg", f"{folder}/2.jpg")
    summary = import_photos(workspace, source)
    assert {labels(row) for row in rows().values()} == {expected}
    assert (summary.listings, summary.ungrouped) == (2, 2)
    assert "only duplicates" in str(summary)


@pytest.mark.parametrize(
    ("folder", "expected"),
    [
        ("2016 Toyota Camry Auto(2)", ("Toyota", "Camry", 2016)),
        ("sold/18 Mazda CX5", ("Mazda", "CX-5", 2018)),
        ("Toyota Hilux 2019", ("Toyota", "Hilux", 2019)),
        ("Skoda Octavia 2.0 TDI", ("Skoda", "Octavia", None)),
        ("2016_Toyota_Camry_LE", ("Toyota", "Camry", 2016)),
        ("Toyota/2016 Camry LE", ("Toyota", "Camry", 2016)),
        ("Toyota/2016 Toyota Camry", ("Toyota", "Camry", 2016)),
        ("Ford of Springfield/2016 Kia Rio", ("Kia", "Rio", 2016)),
        ("batch-01/2016 Kia Rio", ("Kia", "Rio", 2016)),
        (f"toyota/camry/2016/{VIN}", ("Toyota", "Camry", 2016)),
        ("toyota/camry/2016/johns car", ("Toyota", "Camry", 2016)),
        ("toyota/camry/2016/3", ("Toyota", "Camry", 2016)),
        ("toyota/STK40112", ("Toyota", None, None)),
        ("2016 Zenvo ST1", (None, None, None)),
        (VIN, (None, None, None)),
        ("Stock #4471", (None, None, None)),
        ("P12345A", (None, None, None)),
        ("v-005", (None, None, None)),
    ],
)
def test_an_advert_vin_or_stock_folder_is_one_listing(
    workspace, source, make_photos, rows, folder, expected
):
    make_photos(f"{folder}/1.jpg", f"{folder}/2.jpg", f"{folder}/interior/1.jpg")
    summary = import_photos(workspace, source)
    assert {labels(row) for row in rows().values()} == {expected}
    assert (summary.listings, summary.ungrouped) == (1, 0)


def test_a_bare_name_among_adverts_is_an_advert(workspace, source, make_photos):
    folders = ("2016 Kia Rio", "2017 Kia Soul", "Kia Ceed", "kia_niro_2020")
    make_photos(*(f"{folder}/{n}.jpg" for folder in folders for n in (1, 2)))
    assert import_photos(workspace, source).listings == 4


def test_a_folder_too_large_for_one_car_is_a_class(workspace, source, make_photos):
    make_photos(*(f"2016 Kia Rio/{n}.jpg" for n in range(121)))
    assert import_photos(workspace, source).listings == 121


def test_file_names_group_a_class_folder(workspace, source, make_photos, rows):
    expected = [
        [f"{VIN}_1.jpg", f"front {VIN}.jpg"],
        ["48213_01.jpg", "48213_02.jpg", "48213_front.jpg"],
        ["48999-1.jpg", "48999-2.jpg"],
        ["IMG_001.jpg"],
        ["IMG_002.jpg"],
        ["IMG_20240501_101.jpg"],
        ["IMG_20240501_102.jpg"],
        ["camry_2016_1.jpg"],
        ["camry_2016_2.jpg"],
        ["car7 (1).jpg", "car7 (2).jpg"],
    ]
    expected = [[f"toyota/camry/2016/{name}" for name in car] for car in expected]
    make_photos(*(path for car in expected for path in car))
    import_photos(workspace, source)
    assert cars(rows()) == sorted(expected)
    assert rows()[expected[0][0]]["vin"] == VIN
    assert rows()[expected[1][0]]["stock"] == "48213"


def test_file_names_label_a_flat_folder(workspace, source, make_photos, rows):
    make_photos("2016 Kia Rio_1.jpg", "2016 Kia Rio_2.jpg", "2019 Audi A4 (1).jpg", "IMG_1.jpg")
    assert import_photos(workspace, source).listings == 3
    assert labels(rows()["2016 Kia Rio_2.jpg"]) == ("Kia", "Rio", 2016)
    assert labels(rows()["2019 Audi A4 (1).jpg"]) == ("Audi", "A4", 2019)


def test_two_vins_in_one_advert_folder_are_two_cars(workspace, source, make_photos):
    make_photos(*(f"2016 Kia Rio/{vin}_{n}.jpg" for vin in (VIN, OTHER_VIN) for n in (1, 2)))
    assert import_photos(workspace, source).listings == 2


@pytest.mark.parametrize(
    ("part", "expected", "listings"),
    [
        ("2016 Kia Rio", ("Kia", "Rio", 2016), 1),
        ("toyota/camry/2016", ("Toyota", "Camry", 2016), 2),
        ("austin/photos", (None, None, None), 2),
    ],
)
def test_the_named_folder_itself_is_read(
    workspace, source, make_photos, rows, part, expected, listings
):
    make_photos(f"{part}/1.jpg", f"{part}/2.jpg")
    assert import_photos(workspace, source / part).listings == listings
    assert {labels(row) for row in rows().values()} == {expected}


def test_the_named_folder_does_not_make_one_car_of_many(workspace, source, make_photos, rows):
    make_photos("lot-12/1001/a.jpg", "lot-12/1002/a.jpg", "lot-12/misc/a.jpg", "lot-12/b.jpg")
    assert import_photos(workspace, source / "lot-12").listings == 4


def test_vmmrdb_classes_stay_apart_and_adverts_stay_together(workspace, source, make_photos, rows):
    advert = [
        "honda_civic_2002/2002 Honda Civic EX_00a0a_4xkQmPz81Lw_600x450.jpg",
        "honda_civic_2002/2002 Honda Civic EX_00b0b_9TTqRs0aaB_600x450.jpg",
    ]
    other = "honda_civic_2002/Clean civic_00c0c_7HHqRs0aaB_600x450.jpg"
    make_photos(*advert, other, "honda_civic_coupe_2002/a.jpg", "mercedes benz_c230_2002/a.jpg")
    import_photos(workspace, source)
    assert advert in cars(rows())
    assert {labels(row) for row in rows().values()} == {
        ("Honda", "Civic", 2002),
        ("Honda", "Civic Coupe", 2002),
        ("Mercedes-Benz", "C230", 2002),
    }


@pytest.mark.parametrize("as_is", [False, True])
def test_stanford_class_folders_keep_their_classes_and_split(
    workspace, source, make_photos, rows, as_is
):
    classes = ("Audi TT RS Coupe 2012", "Audi TT Hatchback 2011", "Land Rover LR2 SUV 2012")
    classes += ("Audi TT Type-S 2008",)
    make_photos(*(f"{s}/{c}/{n}.jpg" for s in ("train", "test") for c in classes for n in (1, 2)))
    assert import_photos(workspace, source, ImportOptions(as_is=as_is)).listings == 16
    for path, row in rows().items():
        assert path.startswith(f"{row['split']}/{row['make']} {row['model']} {row['year']}/")


def test_vcor_gives_colors_and_splits(workspace, source, make_photos, rows):
    make_photos("train/grey/0a1b2c.jpg", "val/tan/3d4e5f.jpg", "test/gold/6a7b8c.jpg")
    assert import_photos(workspace, source).unnamed == 0
    found = {(row["split"], row["color"], row["make"]) for row in rows().values()}
    assert found == {("train", "grey", None), ("val", "tan", None), ("test", "gold", None)}


def test_as_is_keeps_the_words_of_a_tree(workspace, source, make_photos, rows):
    make_photos("VW/Golf Plus/2011/1.jpg")
    import_photos(workspace, source, ImportOptions(as_is=True))
    assert [labels(row) for row in rows().values()] == [("VW", "Golf Plus", 2011)]


def test_real_dealer_folders(workspace, real_data):
    import csv

    with (real_data / "dealers" / "labels.csv").open(encoding="utf-8") as file:
        expected = {str(real_data / "dealers" / row["path"]): row for row in csv.DictReader(file)}
    summary = import_photos(workspace, real_data / "dealers")
    assert (summary.photos, summary.listings, summary.ungrouped) == (1217, 120, 0)
    with workspace.catalog() as catalog:
        for row in catalog.execute("SELECT * FROM photos WHERE listing LIKE 'lot-a/%'"):
            wanted = expected[row["source"]]
            assert labels(row) == (wanted["make"], wanted["model"], int(wanted["year"]))
