import json

import pytest
from samples import drawn_car

import vmmr_data
from vmmr_data.core.decisions import Decision, decide
from vmmr_data.labeling.review.queues import QUEUES


def answer(client, queue, card=0, tile=0, kind="accept", **more):
    return client.save(client.cards(queue)[card]["tiles"][tile][kind] | more)


def test_each_queue_holds_its_questions_with_the_most_useful_first(client):
    assert {queue: client.shown(queue) for queue in QUEUES if queue != "names"} == {
        "colors": ["Ceed0-0", "Rio0-0", "nameless"],
        "views": ["cabin", "Rio1-1"],
        "duplicates": ["large small"],
        "conflicts": ["large small"],
        "suspects": ["Rio0-1", "Rio1-0"],
    }
    headlines = [card["tiles"][0]["headline"] for card in client.cards("names")]
    assert headlines == ["Kia Zephyra · 2 listings", "No name"]


@pytest.mark.parametrize("queue", QUEUES)
def test_an_answer_takes_a_card_off_its_queue_and_undo_puts_all_back(client, queue):
    keys, before = client.ask(f"{queue}/keys"), client.photos(decisions=True)
    answer(client, queue)
    assert client.ask(f"{queue}/keys") == keys[1:]
    assert client.ask(f"{queue}/count") == len(keys) - 1
    done = [card["done"] for card in client.ask(f"{queue}/cards", keys)]
    assert done == [True] + [False] * len(keys[1:])
    client.undo()
    assert (client.ask(f"{queue}/keys"), client.photos(decisions=True)) == (keys, before)


def test_a_color_goes_to_the_listing_and_a_stated_one_can_be_upheld(client):
    assert answer(client, "colors", card=1) == "Set red on 1 listing (3 photos)"
    answer(client, "colors", kind="decline")
    names = "Rio0-0", "Rio0-1", "Ceed0-1"
    assert client.column("color", *names) == ["red", "red", "blue"]
    assert client.column("color_source", *names) == ["person"] * 3


def test_accepting_a_listing_spares_a_photo_that_was_fixed_alone(client):
    vmmr_data.correct(client.workspace, client.column("id", "Rio0-0"), color="green")
    assert client.shown("colors")[1] == "Rio0-1"
    answer(client, "colors", card=1)
    assert client.column("color", "Rio0-0", "Rio0-1") == ["green", "red"]
    assert client.shown("colors") == ["Ceed0-0", "nameless"]


def test_a_suspect_is_relabelled_and_moved_or_else_upheld(client):
    answer(client, "suspects", kind="decline")
    answer(client, "suspects")
    assert client.column("model", "Rio0-1", "Rio1-0", "Rio1-1") == ["Rio", "Ceed", "Ceed"]
    assert client.column("path", "Rio1-0")[0].startswith("raw/kia/ceed/2016/")
    assert client.shown("suspects") == []


def test_a_conflict_is_settled_for_the_side_that_is_chosen(client):
    answer(client, "conflicts", tile=1)
    assert client.column("model", "large", "small") == ["Fiesta", "Fiesta"]
    assert vmmr_data.status(client.workspace).conflicts == 0


def test_photos_that_are_told_apart_are_both_kept_and_in_no_conflict(client):
    answer(client, "conflicts", kind="decline")
    assert client.column("status", "large", "small") == ["kept", "kept"]
    assert client.shown("conflicts") == client.shown("duplicates") == []


def test_one_answer_renames_every_listing_of_an_unknown_name(client):
    subject = client.cards("names")[0]["tiles"][0]["subject"]
    said = client.save(subject | {"values": {"make": "KIA", "model": "sephia"}})
    assert said == "Set Kia Sephia on 2 listings (2 photos)"
    assert client.column("model", "Zephyra0-0", "Zephyra1-0") == ["Sephia", "Sephia"]
    vmmr_data.correct(client.workspace, "nameless", make="Kia")
    assert client.cards("names")[0]["tiles"][0]["note"].startswith("No model")


def test_a_rejected_or_forgotten_listing_asks_nothing(client):
    keys = client.ask("colors/keys")
    vmmr_data.correct(client.workspace, "Ceed0", status="rejected")
    vmmr_data.forget(client.workspace, "Rio0")
    assert client.shown("colors") == ["nameless"]
    rejected, forgotten, _ = client.ask("colors/cards", keys)
    assert (rejected["done"], forgotten["tiles"]) == (True, [])


def test_a_benchmark_keeps_its_whole_class_names(lot, serve):
    lot.add("a", drawn_car(1), make="Audi", model="S4 Sedan")
    lot.add("b", drawn_car(2), make="Audi", model="TT RS Coupe")
    lot.bring_in(as_is=True)
    suggestion = json.dumps({"make": "Audi", "model": "TT RS Coupe"})
    with lot.workspace.catalog() as catalog:
        decide(catalog, [Decision("listing", "a", "suspect", "model", suggestion, "suspect", 1)])
    client = serve()
    assert client.shown("names") == []
    answer(client, "suspects")
    assert client.column("model", "a") == ["TT RS Coupe"]
    vmmr_data.correct(lot.workspace, "a", model="s4 sedan")
    assert client.column("model", "a") == ["S4 Sedan"]


@pytest.mark.parametrize(
    ("filters", "names"),
    [
        ({"status": "rejected"}, {"broken", "cabin", "small"}),
        ({"reason": "duplicate"}, {"small"}),
        ({"listing": "Rio0", "view": "exterior"}, {"Rio0-0", "Rio0-1"}),
        ({"year": "2018", "color": "blue"}, {"Ceed0-0", "Ceed0-1"}),
        ({"make": "?"}, {"nameless"}),
        ({"make": "Kia", "year": "?"}, {"Zephyra0-0", "Zephyra1-0", "broken"}),
        ({"search": "fiesta  FORD"}, {"small"}),
        ({"search": "%"}, set()),
        ({"make": "' OR 1 --"}, set()),
        ({"decided": "on"}, set()),
    ],
)
def test_the_browser_filters(client, filters, names):
    assert set(client.shown("photos", **filters)) == names
