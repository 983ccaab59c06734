from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from vmmr_data.core.catalog import Catalog
from vmmr_data.core.names import Names
from vmmr_data.labeling.review.cards import Card

Key = TypeVar("Key")


@dataclass
class Queue(ABC, Generic[Key]):
    """The page takes all of a queue's keys at once, and asks for the cards that come into sight.

    So the server keeps nothing about a page, and no card moves while a person works.
    """

    catalog: Catalog
    names: Names

    key_type: ClassVar[Any]

    @abstractmethod
    def keys(self) -> list[Key]:
        """The open questions, the most useful first."""

    @abstractmethod
    def card(self, key: Key) -> Card:
        """The question as it stands now, which may be answered or gone."""
