import unicodedata

from hypothesis import assume, given
from hypothesis import strategies as st
from properties.vehicles import NAMES, colors, families, labels, years

import vmmr_data
from vmmr_data.core.names import COLORS, Vehicle
from vmmr_data.core.names.years import EARLIEST, LATEST, read_year
from vmmr_data.spiders.privacy import about_the_car

TITLES = (
    "{year} {make} {model}",
    "Used {year} {make} {model} - 45,000 km, $9,900",
    "{make} {model}, {year}",
    "{make} {model} ({year})",
)
YEARS = ("{}", "{}.0", "03/{}", "{}-03-01", "1.3.{}", "March {}", " {} ", "{}03")
CONTACTS = ("+420 {0} 123 456", "({0}) 555-0143", "0171 {0}4567", "jan{0}@mail.example")
SPELLINGS = (
    str.upper,
    str.lower,
    lambda text: unicodedata.normalize("NFD", text),
    lambda text: text.replace(" ", "\xa0"),
    lambda text: text.replace(" ", "_"),
    lambda text: f"\ufeff  {text}\n",
)


@given(families, years, st.sampled_from(TITLES), st.sampled_from(SPELLINGS))
def test_a_title_gives_back_its_vehicle(family, year, form, respell):
    title = form.format(year=year, make=family[0], model=family[1])
    assert NAMES.read_title(respell(title)) == Vehicle(*family, year)


@given(families, families, years)
def test_fields_outrank_any_title(family, other, year):
    title = f"1999 {other[0]} {other[1]}"
    read = NAMES.resolve(title=title, make=family[0], model=family[1], year=year)
    assert read == Vehicle(*family, year)


@given(labels, labels, labels, labels)
def test_a_resolved_name_resolves_to_itself(title, make, model, year):
    """Or else one vehicle would be two classes."""
    read = NAMES.resolve(title=title, make=make, model=model, year=year)
    assert NAMES.resolve(make=read.make, model=read.model, year=read.year) == read
    assert read.year is None or EARLIEST <= read.year <= LATEST
    assert all(name is None or name == name.strip() != "" for name in (read.make, read.model))


@given(years, st.sampled_from(YEARS))
def test_a_year_is_read_however_it_is_written(year, form):
    assert read_year(form.format(year)) == year


@given(colors, labels, st.sampled_from(SPELLINGS))
def test_the_first_of_two_tones_is_the_color(color, second, respell):
    assert NAMES.color(respell(f"{color} metallic/{second}")) == color
    assert NAMES.color(second) in (None, *COLORS)


@given(families, years, st.sampled_from(CONTACTS), st.integers(200, 999))
def test_a_stored_title_keeps_the_car_and_loses_the_contact(family, year, form, number):
    assume(not family[1].startswith("0"))  # the "06" of an Avatr may begin the phone number
    contact = form.format(number)
    car = f"{year} {family[0]} {family[1]}"
    kept = about_the_car(f"{car} {contact}", NAMES)
    assert contact[-7:] not in kept
    assert NAMES.read_title(kept) == Vehicle(*family, year)


@given(labels)
def test_a_query_gives_real_vehicles_or_a_plain_error(text):
    try:
        targets = vmmr_data.query(f"a white {text}").targets
    except vmmr_data.VmmrError as error:
        assert str(error).startswith(("there is no", "the text describes no"))
        return
    assert len(set(map(str, targets))) == len(targets) > 0
    for target in targets:
        assert target.make is None or NAMES.known_make(target.make) == target.make
        assert target.model is None or NAMES.known_model(target.make, target.model) == target.model
