"""The makes and model families of vehicles.txt, with a workspace's aliases laid over them."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property

from vmmr_data.core.names.aliases import Aliases
from vmmr_data.core.names.text import key, sections, spell


class Table:
    """Maps keys to display names. A make's models are parsed when first asked for."""

    def __init__(self, aliases: Aliases) -> None:
        listed = dict(sections("vehicles.txt"))
        built_in = _index(list(listed))
        self.makes = _overlay(built_in, aliases.makes)
        self._entries: defaultdict[str, list[str]] = defaultdict(list)
        for heading, entries in listed.items():
            self._entries[self.makes[key(heading.partition("|")[0])]].append(entries)
        self._model_aliases: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for make, pairs in aliases.models.items():
            self._model_aliases[self.makes.setdefault(key(make), spell(make))].update(pairs)
        self._models: dict[str, dict[str, str]] = {}

    def models(self, make: str) -> Mapping[str, str]:
        if make not in self._entries and make not in self._model_aliases:
            return {}
        if make not in self._models:
            built_in = _index(",".join(self._entries.get(make, ())).split(","))
            self._models[make] = _overlay(built_in, self._model_aliases.get(make, {}))
        return self._models[make]

    @cached_property
    def owners(self) -> Mapping[str, list[str]]:
        """For each model's key, the makes that have it."""
        owners = defaultdict(list)
        for make in dict.fromkeys(self.makes.values()):
            for model in self.models(make):
                owners[model].append(make)
        return dict(owners)


def _index(entries: list[str]) -> dict[str, str]:
    index = {}
    for entry in filter(None, map(str.strip, entries)):
        name, *others = entry.split("|")
        index[key(name)] = name
        for other in others:
            index[other.lower().replace(" ", "") if "#" in other else key(other)] = name
    return index


def _overlay(built_in: dict[str, str], aliases: Mapping[str, str]) -> dict[str, str]:
    """An alias for a display name takes that name's other spellings along."""
    added: dict[str, str] = {}
    for written, wanted in aliases.items():
        if key(wanted) not in aliases and key(wanted) in built_in:
            wanted = built_in[key(wanted)]
            wanted = aliases.get(key(wanted), wanted)
        added[written] = added.setdefault(key(wanted), wanted)
    if not added:
        return built_in
    return {written: added.get(key(name), name) for written, name in built_in.items()} | added
