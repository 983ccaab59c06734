import json
import shutil

import pytest
import requests
from samples import Lot, drawn_car

import vmmr_data
from vmmr_data.core.decisions import Decision, decide
from vmmr_data.labeling.review.stage import review


class Client:
    """Asks the server what the page would. Photos go by the names that a test gave them."""

    def __init__(self, page, workspace):
        self.page, self.workspace = page, workspace
        self.origin = f"http://127.0.0.1:{page.port}"
        self.session = requests.Session()
        self.session.trust_env = False

    def request(self, path, content=None, **more):
        method = "GET" if content is None else "POST"
        url = f"{self.origin}/{self.page.token}/{path}"
        return self.session.request(method, url, json=content, **more)

    def ask(self, path, content=None, **filters):
        response = self.request(path, content, params=filters)
        assert response.ok, response.text
        return response.json()

    def cards(self, queue, **filters):
        return self.ask(f"{queue}/cards", self.ask(f"{queue}/keys", **filters))

    def shown(self, queue, **filters):
        """The names of the photos on each card."""
        names = {photo["id"]: name for name, photo in self.photos().items()}
        cards = self.cards(queue, **filters)
        return [" ".join(names[tile["photo"]["id"]] for tile in card["tiles"]) for card in cards]

    def save(self, *changes):
        return self.ask("save", changes)["said"]

    def undo(self):
        return self.ask("undo", [])["said"]

    def photos(self, **filters):
        return Lot.photos(self, **filters)

    def column(self, field, *names):
        photos = self.photos()
        return [photos[name][field] for name in names]


@pytest.fixture(scope="session")
def stocked(tmp_path_factory):
    """A cleaned workspace with something in every queue."""
    folder = tmp_path_factory.mktemp("stocked")
    lot = Lot(folder / "lot", vmmr_data.Workspace(folder / "workspace"))
    lot.add_cars("Kia", "Rio", 2, year=2016)
    lot.add_cars("Kia", "Ceed", 1, year=2018, color="blue", body="van")
    lot.add_cars("Kia", "Zephyra", 2, photos=1)
    lot.add("nameless", drawn_car("nameless"))
    lot.add("large", drawn_car("twice"), make="Ford", model="Focus", year=2012)
    lot.add("small", drawn_car("twice").reduce(2), make="Ford", model="Fiesta", year=2012)
    lot.add("cabin", drawn_car("cabin"), make="Kia", model="Rio", year=2016, listing="Rio0")
    lot.add("broken", b"<script>no photo</script>", make="Kia", model="Rio")
    photos = lot.clean()
    # The view filter rejects drawings and `label` has its own tests, so their words are given here.
    views = dict.fromkeys(photos.keys() - {"broken"}, ("exterior", 2))
    views |= {"cabin": ("interior", -0.1), "Rio1-1": ("exterior", 0.4), "small": ("exterior", 0)}
    ceed = json.dumps({"make": "Kia", "model": "Ceed"})
    guesses = [
        ("listing", "Rio0", "unsure_color", "model", "red", "unsure", 0.5),
        ("photo", photos["nameless"]["id"], "unsure_color", "model", "tan", "unsure", 0.3),
        ("listing", "Ceed0", "unsure_color", "model", "red", "contradicts_source", 0.99),
        ("listing", "Rio1", "suspect", "model", ceed, "suspect", 0.6),
        ("photo", photos["Rio0-1"]["id"], "suspect", "model", ceed, "suspect", 0.9),
        *(("photo", photos[n]["id"], "view", "model", v, "", s) for n, (v, s) in views.items()),
    ]
    with lot.workspace.catalog() as catalog:
        decide(catalog, map(Decision._make, guesses))
    return lot.workspace


@pytest.fixture
def serve(workspace):
    pages = []

    def start():
        pages.append(review(workspace, open_browser=False))
        return Client(pages[-1], workspace)

    yield start
    for page in pages:
        page.close()


@pytest.fixture
def client(stocked, workspace, serve):
    shutil.copytree(stocked.root, workspace.root)
    return serve()
