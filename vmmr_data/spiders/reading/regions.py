"""Marks the parts of a page that are not about its own vehicle."""

import re
from collections import Counter

from vmmr_data.spiders.reading.document import HEADINGS, Document, Node, Region
from vmmr_data.spiders.reading.words import topics

_CHROME_NAME = re.compile(
    r"#(?:header|footer|menu|nav|navigation|comments)\b(?!-)|"
    r"\b(?:(?:site|location)-(?:header|footer)|"
    r"masthead|colophon|navbar|(?:main|top|mega)-?(?:menu|nav)|breadcrumbs?)(?![\w-])",
    re.IGNORECASE,
)
_CHROME_ROLES = ("navigation", "banner", "contentinfo")
_LONGEST_HEADING = 70
_LARGEST_HEADER = 300


def mark_regions(document: Document, subject: Node | None) -> None:
    """`subject` is the heading that names the page's vehicle; whatever holds it stays main."""
    paths = Counter(node.path for tag in ("header", "footer") for node in document.by_tag[tag])
    landmarks = [subject, *document.by_tag["main"][:1]]
    index = 0
    while index < len(document.nodes):
        node = document.nodes[index]
        region, end = Region.MAIN, node.end
        if _is_chrome(node, paths) and not _is_gallery(document, node):
            region = Region.CHROME
        elif "others" in node.marks and node.tag != "body":
            region = Region.OTHERS
        elif _announces_others(document, node):
            region, end = Region.OTHERS, _section_end(document, node)
        if region and not any(mark and index <= mark.index < end for mark in landmarks):
            document.set_region(index, end, region)
            index = end
        else:
            index += 1


def _is_chrome(node: Node, paths: Counter[int]) -> bool:
    if node.tag in ("header", "footer"):  # cards have them too
        inside = any(n.tag in ("article", "main", "section", "li") for n in node.lineage(8))
        return paths[node.path] == 1 and not inside
    if node.tag == "nav" or node.attrs.get("role") in _CHROME_ROLES:
        return not any("gallery" in n.marks for n in node.lineage(3))
    if node.tag not in ("div", "ul", "ol", "td") or not node.attrs:
        return False
    return bool(_CHROME_NAME.search(f"#{node.attrs.get('id', '')} {node.attrs.get('class', '')}"))


def _is_gallery(document: Document, node: Node) -> bool:
    """A header may be the advert's own, and a nav its strip of thumbnails."""
    if node.tag not in ("header", "nav"):
        return False
    inside = document.nodes[node.index + 1 : min(node.end, node.index + _LARGEST_HEADER)]
    pictures = sum(n.tag == "img" and not n.link for n in inside)
    return pictures > 2 and not any(n.tag == "nav" or n.link for n in inside)


def _announces_others(document: Document, node: Node) -> bool:
    if node.tag not in HEADINGS[1:] or node.link:
        return False
    text = document.text(node)
    return len(text) <= _LONGEST_HEADING and "others" in topics(text)


def _section_end(document: Document, heading: Node) -> int:
    """Where the section under `heading` stops: at its wrapper's end or the next such heading."""
    block = heading
    for block in heading.lineage(3):
        if block.parent is None or block.parent.end - block.end > 1:
            break
    limit = block.parent.end if block.parent else block.end
    index = block.end
    while index < limit:
        sibling = document.nodes[index]
        if sibling.tag in HEADINGS and sibling.tag <= heading.tag:
            break
        index = sibling.end
    return index
