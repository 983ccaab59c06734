"""Keeps a seller's name and contact details out of the words that are stored."""

import re

_LONGEST_TEXT = 200

# From the first of these on, a title speaks of the seller and no longer of the car.
_SELLER_PART = re.compile(
    r"\s[|·•@]\s"
    r"|\b(for sale (by|in|at|from|near)|(sold|offered|listed) by|by owner|private seller"
    r"|seller|dealer|contact\w*|call|ask for|phone|tel[eé]fono?|tel|whatsapp|e-?mail"
    r"|kontakt\w*|verkäufer|anbieter|vendeur|vendedor|venditore|verkoper|prodejce|llam[ae]r?)\b"
    r"|[\w.+-]+@[\w-]+\.\w",
    re.IGNORECASE,
)
_PHONE = re.compile(
    r"(?<![\w.,])(\+\d[\d ()./-]{6,}\d"  # +420 777 123 456
    r"|\(?\d{3}\)?[ .-]?\d{3}[ .-]?\d{4}"  # (555) 123-4567
    r"|\(?0[1-9]\)?[\d ()./-]{6,}\d"  # 0171 1234567
    r"|\d{3}[ .-]?\d{3}[ .-]?\d{3}(?! ?(km|mi|kč|ft))|\d{3}-\d{4})(?!\w)",
    re.IGNORECASE,
)


def without_seller(text: str | None) -> str | None:
    """The text up to where it turns to the seller, with no phone number."""
    if text is None:
        return None
    text = " ".join(text[:_LONGEST_TEXT].split())
    starts = [found.start() for rule in (_SELLER_PART, _PHONE) if (found := rule.search(text))]
    return text[: min(starts)].rstrip(" ,;:(–—-") or None if starts else text or None
