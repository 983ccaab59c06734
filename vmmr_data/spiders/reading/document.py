"""A page flattened into arrays, so that no question about a node needs a walk of its subtree."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import Any
from urllib.parse import urlencode

from lxml import etree

from vmmr_data.spiders.reading.places import absolute, identity, is_in_page
from vmmr_data.spiders.reading.words import split_words, topics

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
CONTROL = "\ufffc"
"""Stands in the text for a form's field, whose choices say nothing about the vehicle."""

_SILENT = frozenset(("script", "style", "svg", "select", "textarea", "datalist", "title", "iframe"))
_NAMING = ("class", "id", "data-testid", "data-test", "data-qa", "data-cy")
_LINKING = ("data-href", "data-url", "data-link", "routerlink")
_OPENED = re.compile(
    r"""location[^"']*["']([^"']+)|\(\s*["']([^"'\s]+\.(?:html?|php|aspx?)\b[^"'\s]*)["']"""
)
_MOST_PIECES = 80
_LARGEST_BUTTON = 8


class Region(IntEnum):
    MAIN = 0
    CHROME = 1
    """Menus, the site's header and its footer."""
    OTHERS = 2
    """Recommended vehicles."""
    CARD = 3


@dataclass(slots=True, eq=False, repr=False)
class Node:
    tag: str
    attrs: dict[str, str]
    parent: "Node | None"
    index: int
    """Its descendants are `Document.nodes[index + 1 : end]`."""
    first_text: int
    path: int
    """Equal for nodes under the same chain of tags, as the items of a grid are."""
    marks: frozenset[str]
    """The topics of its class and id."""
    link: "Node | None" = None
    """The link that it is or lies in."""
    end: int = 0
    end_text: int = 0
    source: str = ""
    """The content of a script or a title."""

    def holds(self, other: "Node | None") -> bool:
        return other is not None and self.index <= other.index < self.end

    def lineage(self, steps: int) -> Iterator["Node"]:
        """Itself and up to `steps` ancestors, short of the body."""
        node: Node | None = self
        while node and steps >= 0 and node.tag not in ("body", "html"):
            yield node
            node, steps = node.parent, steps - 1


class Document:
    def __init__(self, html: str, url: str) -> None:
        self.url = url
        self.nodes: list[Node] = []
        self.by_tag: defaultdict[str, list[Node]] = defaultdict(list)
        self.texts: list[str] = []
        """The visible pieces of text in order; `owners` holds the parent of each."""
        self.owners: list[Node] = []
        # Hand-written pages leave tags open, and soon pass libxml2's default depth of 256.
        parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True)
        self.root = etree.fromstring(html.encode("utf-8", "replace") or b" ", parser)
        if self.root is None:
            self.root = etree.Element("html")
        # What follows a stray </html> is parsed as a sibling of the root.
        for root in (self.root, *self.root.itersiblings("*")):
            self._flatten(root)
        self._link_forms()
        self.regions = bytearray(len(self.nodes))
        self.title = next((" ".join(n.source[:600].split()) for n in self.by_tag["title"]), "")
        headings = [self.text(node)[:200] for tag in HEADINGS[:2] for node in self.by_tag[tag][:1]]
        self._title_words = set(split_words(" ".join([self.title, *headings])))
        self.base = next(self._addresses("base", url), url)
        canonical = [n for n in self.by_tag["link"] if n.attrs.get("rel") == "canonical"]
        self.identities = {identity(url)} | {
            identity(address) for n in canonical if (address := self.address(n.attrs.get("href")))
        }

    def address(self, written: str | None) -> str | None:
        return absolute(self.base, written)

    def target(self, link: Node) -> str | None:
        """Where a click on `link` leads."""
        written = _written_target(link.tag, link.attrs)
        if link.tag == "form":
            inside = self.nodes[link.index : link.end]
            fields = {
                n.attrs["name"]: n.attrs.get("value", "") for n in inside if "name" in n.attrs
            }
            written = f"{link.attrs['action'].partition('?')[0]}?{urlencode(fields)}"
        return self.address(written)

    def text(self, node: Node) -> str:
        """The start of a node's text."""
        pieces = self.texts[node.first_text : min(node.end_text, node.first_text + _MOST_PIECES)]
        return " ".join(piece[:400] for piece in pieces if piece != CONTROL)

    def meta(self, name: str) -> list[str]:
        return [
            node.attrs["content"]
            for node in self.by_tag["meta"]
            if name in (node.attrs.get("property"), node.attrs.get("name"))
            and node.attrs.get("content")
        ]

    def topics_beyond_title(self, text: str) -> frozenset[str]:
        """A Peugeot Partner's photo is not a partner's logo, nor a Yaris Icon's an icon."""
        words = split_words(text[-200:])
        return topics(" ".join(word for word in words if word not in self._title_words))

    def is_main(self, node: Node) -> bool:
        return self.regions[node.index] == Region.MAIN

    def set_region(self, start: int, end: int, region: Region) -> None:
        self.regions[start:end] = bytes([region]) * (end - start)

    def _link_forms(self) -> None:
        """A GET form that is only a button and hidden fields is a link."""
        for form in self.by_tag["form"]:
            is_get = form.attrs.get("action") and form.attrs.get("method", "get").lower() == "get"
            if is_get and form.end - form.index <= _LARGEST_BUTTON:
                inside = self.nodes[form.index : form.end]
                kinds = {n.attrs.get("type") for n in inside if "name" in n.attrs}
                if kinds == {"hidden"}:
                    for node in inside:
                        node.link = form

    def _addresses(self, tag: str, base: str) -> Iterator[str]:
        return filter(None, (absolute(base, node.attrs.get("href")) for node in self.by_tag[tag]))

    def _flatten(self, root: Any) -> None:
        node: Node | None = None
        walk = etree.iterwalk(root, events=("start", "end"), tag="*")
        for event, element in walk:
            if event == "start":
                node = self._open(element, node)
                if node.tag in ("select", "textarea", "input"):
                    self._add_text(CONTROL if node.attrs.get("type") != "hidden" else "", node)
                if node.tag in _SILENT:
                    node.source = element.text or ""
                    walk.skip_subtree()
                elif element.text:
                    self._add_text(element.text, node)
            elif node:
                node.end, node.end_text = len(self.nodes), len(self.texts)
                node = node.parent
                if node and element.tail:
                    self._add_text(element.tail, node)

    def _open(self, element: Any, parent: Node | None) -> Node:
        tag, attrs = element.tag, dict(element.items())
        naming = " ".join([attrs[name] for name in _NAMING if name in attrs])
        marks = topics(naming.replace("aspect-video", ""))  # a 16:9 box, whatever it holds
        path = hash((parent and parent.path, tag))
        node = Node(tag, attrs, parent, len(self.nodes), len(self.texts), path, marks)
        node.link = node if attrs and _written_target(tag, attrs) else parent and parent.link
        self.nodes.append(node)
        self.by_tag[tag].append(node)
        return node

    def _add_text(self, text: str, owner: Node) -> None:
        if words := text.split():
            self.texts.append(" ".join(words))
            self.owners.append(owner)


def _written_target(tag: str, attrs: dict[str, str]) -> str | None:
    href = attrs.get("href", "") if tag in ("a", "area") or "-" in tag else ""
    if not is_in_page(href):
        return href
    if opened := _OPENED.search(f"{attrs.get('onclick', '')} {href}"[:600]):
        return opened[1] or opened[2]
    if tag in ("img", "body", "html", "main", "form"):
        return None
    return next((attrs[name] for name in _LINKING if name in attrs), None)
