"""Finds the published class that a dealer's car belongs to."""

from collections import defaultdict
from collections.abc import Iterable

from vmmr_data.core.files import slug
from vmmr_data.core.names import Names, Vehicle
from vmmr_data.core.names.text import tokenize

# A body by its American name, as published sets have it, and its other names.
_BODIES = {
    "sedan": "saloon limousine berline berlina",
    "wagon": "estate kombi combi touring variant avant",
    "convertible": "cabrio cabriolet roadster spider spyder",
    "hatchback": "hatch liftback",
    "van": "minivan mpv",
    "coupe": "",
    "suv": "",
}
_BODY_OF = {word: body for body, others in _BODIES.items() for word in (body, *others.split())}


class PublishedClasses:
    def __init__(self, vehicles: Iterable[Vehicle], names: Names) -> None:
        self._names = names
        self._by_family: dict[tuple[str, ...], list[Vehicle]] = defaultdict(list)
        for vehicle in set(vehicles):
            self._by_family[self._family(vehicle)].append(vehicle)

    def match(self, vehicle: Vehicle, words: str) -> Vehicle | None:
        """Of this family and year, the one class that the advert's own `words` bear out.

        A class's trim (`RS` in `TT RS Coupe`) must be said; its body must not be gainsaid.
        """
        said = _words(f"{vehicle.model} {words}")
        bodies = said & _BODIES.keys()
        fits = defaultdict(list)
        for published in self._by_family.get(self._family(vehicle), ()):
            named = _words(published.model or "")
            body = named & _BODIES.keys()
            if named - body <= said and not (body and bodies and body.isdisjoint(bodies)):
                fits[len(named & said)].append(published)
        best = fits[max(fits)] if fits else []
        return best[0] if len(best) == 1 else None

    def _family(self, vehicle: Vehicle) -> tuple[str, ...]:
        family = self._names.resolve(make=vehicle.make, model=vehicle.model)
        return slug(family.make), slug(family.model), str(vehicle.year)


def _words(text: str) -> set[str]:
    return {_BODY_OF.get(token.text, token.text) for token in tokenize(text)}
