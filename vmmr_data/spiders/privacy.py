"""Keeps a seller's name and contact details out of the words that are stored."""

import re

from vmmr_data.core.names import Names
from vmmr_data.core.statements import Statement
from vmmr_data.spiders.reading import DetailPage

_LONGEST_TEXT = 300

_CONTACT = (
    r"(?<![\w.+-])[\w.+-]+@[\w.-]+|(?<![\w.,])(?:"
    r"\+\d[\d ()./-]{6,}\d"  # +420 777 123 456
    r"|\(?0(?!\d[./]\d\d)\d[\d ()./-]{6,}\d"  # 0171 1234567, and not the date 05/2016
    r"|0\d(?:\.\d\d){4}"  # 06.12.34.56.78
    r"|(?:1[ .-]?)?\(?\d{3}\)?[ .-]?\d{3}(?:[.-]?\d{4}| (?!19|20)\d{4})"  # (202) 555-0143
    r"|\d{3}[ .-]?\d{3}[ .-]?\d{3}(?! ?(?:km|mi|kč|ft))"  # 777 123 456, and not "320 184 000 km"
    r"|\d{3}-(?!19|20)\d{4})(?!\w)"
)
# Where a title may turn from the car to its seller.
_TURN = re.compile(
    rf"{_CONTACT}|\s[-–—~/@]\s|[|·•!]|[,;:]\s"
    r"|\b(?:for sale|(?:sold|offered|listed) by|by|at|from|bei|von|chez|presso|bij|seller|dealer"
    r"|contact[oe]?|call|ask for|phone|tel[eé]fono?|tel|whatsapp|e-?mail|kontakt|verkäufer"
    r"|anbieter|vendeur|vendedor|venditore|verkoper|prodejce|llam[ae]r?)\b(?!-)",
    re.IGNORECASE,
)


def statement_of(page: DetailPage, names: Names) -> Statement:
    """What an advert says of its car, and nothing of who sells it."""
    title = page.title and about_the_car(page.title, names)
    year = page.year
    if year is None and page.title and title != page.title:
        year = names.read_title(page.title).year
    make, model, color, body = (
        text and (re.split(_CONTACT, text[:_LONGEST_TEXT])[0].strip() or None)
        for text in (page.make, page.model, page.color, page.body)
    )
    return Statement(
        title=title or None,
        make=make,
        model=model,
        year=year,
        year_kind=page.year_kind,
        color=color,
        body=body,
    )


def about_the_car(title: str, names: Names) -> str:
    """The part of a title that names the make and model. Other parts may name anybody."""
    title = " ".join(title[:_LONGEST_TEXT].split())
    parts = [part for cut in _TURN.split(title) if (part := cut.strip(" ,;:(–—-"))]
    whole = names.read_title(title)
    for size in (1, 2):  # "Mazda - 3" takes two
        for start in range(len(parts)):
            text = " ".join(parts[start : start + size])
            read = names.read_title(text)
            if read.make and (read.make, read.model) == (whole.make, whole.model):
                return text
    named = (part for part in parts if names.read_title(part).make)
    return next(named, parts[0] if parts else "")
