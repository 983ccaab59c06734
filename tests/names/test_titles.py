import csv
import json

import pytest

from vmmr_data.core.names import Names, Vehicle

names = Names()

TITLES = """
2018 VW Golf Plus 1.6 TDI | Volkswagen, Golf, 2018
ŠKODA Octavia Combi 2.0 TDI, r.v. 2016 | Skoda, Octavia, 2016
Merc C220d AMG Line 2019 | Mercedes-Benz, C-Class, 2019
Mercedes Classe B 180 | Mercedes-Benz, B-Class,
Mercedes-Benz Třídy E 220 d | Mercedes-Benz, E-Class,
Mercedes-Benz V | Mercedes-Benz, V-Class,
Mercedes-AMG C 63 S | Mercedes-Benz, C-Class,
Mercedes-AMG GT R | Mercedes-Benz, AMG GT,
Mercedes ML350 4MATIC | Mercedes-Benz, M-Class,
Mercedes GLC-Class 300 Coupe | Mercedes-Benz, GLC,
1988 Mercedes 560SL | Mercedes-Benz, SL, 1988
BMW 320d Touring | BMW, 3 Series,
BMW 3er Reihe | BMW, 3 Series,
BMW Řada 5 530xd | BMW, 5 Series,
BMW M340i xDrive | BMW, 3 Series,
BMW M3 Competition | BMW, M3,
BMW X5 3.0d | BMW, X5,
1974 BMW 2002 tii | BMW, 2002, 1974
BMW 2002 325i | BMW, 3 Series, 2002
Jeep Grand Cherokee 4x4 | Jeep, Grand Cherokee,
Toyota Landcruiser 200 | Toyota, Land Cruiser,
Toyota Corolla Cross Hybrid | Toyota, Corolla Cross,
Toyota Corolla X-Trail look | Toyota, Corolla,
Toyota GR Yaris | Toyota, Yaris,
Toyota 2016 All New Camry | Toyota, Camry, 2016
toyota_rav_4_2019 | Toyota, RAV4, 2019
Tesla Model 3 Long Range | Tesla, Model 3,
Ford F150 Lariat '17 | Ford, F-150, 2017
Ford Super Duty F-250 | Ford, F-250,
Ford Mustang Mach 1 | Ford, Mustang,
Honda HRV MY21 | Honda, HR-V, 2021
98 Honda Civic | Honda, Civic, 1998
12. Honda Civic | Honda, Civic,
Renault Megane 16V | Renault, Megane,
Mazda3 2.3 Sport | Mazda, 3,
Mazda 3 23 | Mazda, 3,
Mazda CX-30 | Mazda, CX-30,
Saab 9-3 Aero | Saab, 9-3,
Citroën ë-C4 | Citroen, C4,
Citroen C4 Cactus 1,6 BlueHDi | Citroen, C4 Cactus,
Citroen C4 X | Citroen, C4 X,
Peugeot 2008 | Peugeot, 2008,
Peugeot 2008 1.2 Allure 2015 | Peugeot, 2008, 2015
2008 Peugeot 308 | Peugeot, 308, 2008
Peugeot 308 SW 2008 | Peugeot, 308, 2008
Peugeot 2008 308 | Peugeot, 308, 2008
Peugeot 2008 108 000 km | Peugeot, 2008,
Peugeot e-2008 GT 2021 | Peugeot, 2008, 2021
2019 Ram 2500 | Ram, 2500, 2019
Lexus CT 2012 | Lexus, CT, 2012
Lexus RX450h | Lexus, RX,
Range Rover Sport HSE 2017 | Land Rover, Range Rover Sport, 2017
MINI Cooper S Countryman | Mini, Countryman,
GWM Haval H6 2022 | Haval, H6, 2022
7 seat Toyota Kluger | Toyota, Kluger,
Toyota Hilux 2000 km, $2015, TÜV 05/2026 | Toyota, Hilux,
Toyota Hilux 2016 km 45000 | Toyota, Hilux, 2016
2024-05-01 Kia Rio 2016 | Kia, Rio, 2016
Kia Cee'd 2013 | Kia, Ceed, 2013
2016 Camry LE | Toyota, Camry, 2016
Golf 7 GTI | Volkswagen, Golf,
VW T6.1 Multivan | Volkswagen, Multivan,
Camry Toyota 2016 | Toyota, Camry, 2016
2017 Ford Explorer | Ford, Explorer, 2017
2017 Explorer XLT | Ford, Explorer, 2017
Astra 2012 | , Astra, 2012
2016 Toyta Camry | Toyota, Camry, 2016
Hundai Tuscon | Hyundai, Tucson,
Volkswagon Pasat | Volkswagen, Passat,
Nissan Qashkai | Nissan, Qashqai,
Тойота Камри 2018 | Toyota, Camry, 2018
丰田凯美瑞2018款 | Toyota, Camry, 2018
トヨタ　プリウス　２０１９年 | Toyota, Prius, 2019
2026 Kia Zephyra GT-Line | Kia, Zephyra, 2026
Volvo EX60 Ultra | Volvo, EX60,
Hyundai Ioniq 3 | Hyundai, Ioniq 3,
Hyundai Ioniq 5 Project 45 | Hyundai, Ioniq 5,
Toyota Versa | Toyota, Versa,
Audi Q9 | Audi, Q9,
2015 Toyota | Toyota, , 2015
Used Toyota Models | Toyota, ,
Used Model S 2016 | Tesla, Model S, 2016
tesla_models_2016 | Tesla, Model S, 2016
2015 Toyota automatic, white | Toyota, , 2015
Seat | Seat, ,
"""


@pytest.mark.parametrize("line", TITLES.strip().splitlines())
def test_title(line):
    title, expected = line.split(" | ")
    make, model, year = (part.strip() or None for part in expected.split(","))
    assert names.read_title(title) == Vehicle(make, model, year and int(year))


@pytest.mark.parametrize(
    "text",
    [
        *("", "2016", "train", "New folder (2)", "IMG_2016", "v-005", "A4", "Spring 2023"),
        *("seat covers", "smart phone pics", "1HGCM82633A004352", "red", "Used cars for sale"),
        *("Used Models", "New models 2019", "Unit 5, 2019", "None", "Mrs Smith 2016"),
        *("Page not found", "man with a dog", "export", "Contact us", "---", "3f9a0c1e77ab4d02"),
    ],
)
def test_text_that_names_no_vehicle(text):
    assert names.read_title(text) == Vehicle(None, None, None)


def test_a_huge_title_is_read_from_its_start():
    assert names.read_title("Kia Rio " + "2 " * 10**6) == Vehicle("Kia", "Rio", None)


def test_real_dealer_titles(real_data):
    with (real_data / "dealers" / "labels.csv").open(encoding="utf-8") as file:
        labelled = {
            row["title"]: Vehicle(row["make"], row["model"], int(row["year"]))
            for row in csv.DictReader(file)
        }
    right = sum(names.read_title(title) == vehicle for title, vehicle in labelled.items())
    print(f"{right} of {len(labelled)} titles")
    assert right >= 0.95 * len(labelled)


def test_vmmrdb_coverage(real_data):
    classes = json.loads((real_data / "names" / "vmmrdb-classes.json").read_bytes())
    read = [(names.read_title(name), int(name[-4:])) for name in classes if name[-4:].isdigit()]
    listed = sum(
        bool(car.make and car.model and names.known_model(car.make, car.model) and car.year == year)
        for car, year in read
    )
    print(f"{listed} of {len(classes)} classes")
    assert listed >= 0.9 * len(classes)
