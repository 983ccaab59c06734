"""python first_screen.py REVIEW_COMMAND...: ends `review` once it has served a screen of cards."""

import json
import signal
import subprocess
import sys
import urllib.request

CARDS = 40


def fetch(url):
    """What the page asks for first, without a browser."""
    root = url.replace("?token=", "")
    client = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    keys = json.load(client.open(f"{root}/colors/keys"))[:CARDS]
    for card in json.load(client.open(f"{root}/colors/cards", json.dumps(keys).encode())):
        client.open(f"{root}/photos/{card['tiles'][0]['photo']['id']}/vehicle").read()
    assert keys


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would ignore it
    with subprocess.Popen(sys.argv[1:], stdout=subprocess.PIPE) as server:
        try:
            fetch(json.loads(server.stdout.readline())["url"])
        finally:
            server.send_signal(signal.SIGINT)
