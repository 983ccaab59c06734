import re
from pathlib import Path

import pytest
from limits.table import stated
from reviewing.conftest import Client
from samples import Lot, drawn_car

import vmmr_data
from vmmr_data.labeling.review import journal
from vmmr_data.labeling.review.cards import Change


def one_photo(folder):
    lot = Lot(folder / "lot", vmmr_data.Workspace(folder / "workspace"))
    lot.add("car", drawn_car(1))
    return lot.workspace, lot.bring_in()["car"]["id"]


def test_requests(tmp_path):
    workspace, _ = one_photo(tmp_path)
    client = Client(vmmr_data.review(workspace, open_browser=False), workspace)

    def post(body):
        return client.session.post(f"{client.origin}/{client.page.token}/photos/cards", body)

    most = stated("a request to the review server")
    assert len(post(b"[1]".ljust(most)).json()) == 1
    assert post(b"[1]".ljust(most + 1)).status_code == 413

    words = stated("words in the search box")
    assert client.ask("photos/keys", search="car " * words) == [1]
    assert "at most 8" in client.request("photos/keys", params={"search": "a " * (words + 1)}).text


def test_undo(tmp_path):
    assert stated("steps that can be undone") == journal._STEPS_KEPT
    journal._STEPS_KEPT = 2
    (workspace, photo), steps = one_photo(tmp_path), journal.Journal()
    for color in ("red", "blue", "green"):
        steps.save(workspace, [Change([photo], values={"color": color})])
    steps.undo(workspace)
    steps.undo(workspace)
    with pytest.raises(vmmr_data.VmmrError, match="nothing to undo"):
        steps.undo(workspace)
    assert [photo["color"] for photo in vmmr_data.list_photos(workspace)] == ["red"]


def test_the_page_keeps_to_the_stated_selection():
    script = Path(journal.__file__).with_name("page").joinpath("board.js").read_text("utf-8")
    assert int(re.search(r"LARGEST_SELECTION = (\w+)", script)[1]) == stated("selected cards")
