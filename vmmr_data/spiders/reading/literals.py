"""Reads data out of JSON and JavaScript without running it, in one pass and without recursion."""

import json
import re
from collections.abc import Iterator
from typing import Any

# A string needs no closing quote, so that a match never fails after a long scan.
_TOKEN = re.compile(
    r"""(?P<string>"(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?)|(?P<word>[\w$]+)|"""
    r"""//[^\n]*|(?P<mark>[{}\[\]:=,;])"""
)
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))")
_CONTROLS = dict(zip("bfnrtv", "\b\f\n\r\t\v", strict=True))
_DECODER = json.JSONDecoder(strict=False)
_FAILED_ATTEMPTS = 12
"""Each failure of the fast parser can cost a pass over the text, so only so many are allowed."""
_NUXT_WRAPPERS = ("Reactive", "ShallowReactive", "Ref", "ShallowRef")
_FLIGHT_ROW = re.compile(rb"[0-9a-f]*:(?:T([0-9a-f]{1,8}),)?")


def parse_json(text: str) -> Any:
    """None where it is not JSON."""
    try:
        return _DECODER.decode(text)
    except (ValueError, RecursionError):
        return None


def parse_script(text: str) -> Any:
    """JSON, or else the literals of a script or of broken JSON, under the names they are given.

    Values with no name, or with one that is taken, are gathered in a list under the key "".
    """
    if (data := parse_json(text)) is not None:
        return data
    stack: list[Any] = [{}]
    held: str | None = None  # a string that is a key if a colon follows, and else a value
    word = key = ""
    position, attempts = 0, _FAILED_ATTEMPTS
    while token := _TOKEN.search(text, position):
        position, mark = token.end(), token["mark"]
        if mark in (":", "="):
            key, held, word = word if held is None else held, None, ""
            continue
        if held is not None:
            _store(stack[-1], key, held)
            held, key = None, ""
        if token["string"]:
            held = _unquote(token["string"])
        elif token["word"]:
            word = token["word"]
            if key and word.isdecimal():
                held = word
        elif mark in ("{", "["):
            value: Any = {} if mark == "{" else []
            is_whole = False
            if attempts and text[position : position + 64].lstrip().startswith(('"', '{"')):
                try:
                    value, position = _DECODER.raw_decode(text, token.start())
                    is_whole = True
                except (ValueError, RecursionError):
                    attempts -= 1
            _store(stack[-1], key, value)
            stack += [] if is_whole else [value]
            key = word = ""
        elif mark:
            key = word = ""
            if mark in "}]" and len(stack) > 1:
                stack.pop()
    if held is not None:
        _store(stack[-1], key, held)
    return stack[0]


def flight_rows(stream: str) -> Iterator[Any]:
    """The JSON rows of a React Server Components stream, as Next.js embeds it."""
    data, position = stream.encode("utf-8", "replace"), 0
    while position < len(data):
        head = _FLIGHT_ROW.match(data, position)
        if head and head[1]:  # a text row states its length in bytes and has no line end
            position = head.end() + int(head[1], 16)
            continue
        end = data.find(b"\n", position) + 1 or len(data)
        if head and data[head.end() : head.end() + 1] in (b"{", b"["):
            yield parse_json(data[head.end() : end].decode("utf-8", "replace"))
        position = end


def unflatten(table: list[Any]) -> Any:
    """Nuxt's payload, in which objects and arrays hold the positions of their members."""
    built: list[Any] = [type(item)() if isinstance(item, dict | list) else item for item in table]

    def member(position: Any) -> Any:
        return built[position] if isinstance(position, int) and 0 <= position < len(built) else None

    for position, item in reversed(list(enumerate(table))):
        if isinstance(item, list) and len(item) == 2 and item[0] in _NUXT_WRAPPERS:
            built[position] = member(item[1])
    for item, target in zip(table, built, strict=True):
        if isinstance(item, dict):
            target.update({key: member(position) for key, position in item.items()})
        elif isinstance(item, list) and not (len(item) == 2 and item[0] in _NUXT_WRAPPERS):
            target.extend(map(member, item))
    return member(0)


def _store(container: Any, key: str, value: Any) -> None:
    if isinstance(container, list):
        container.append(value)
    elif key and key not in container:
        container[key] = value
    else:
        container.setdefault("", []).append({key: value} if key else value)


def _unquote(literal: str) -> str:
    body = literal[1:].removesuffix(literal[0])
    if "\\" not in body:
        return body
    text = _ESCAPE.sub(lambda m: _CONTROLS.get(m[3], m[3]) or chr(int(m[1] or m[2], 16)), body)
    # JavaScript escapes an emoji as its two halves.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
