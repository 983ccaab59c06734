import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from vmmr_data.curation.importing.stage import import_photos


@pytest.fixture
def server(source):
    requested = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requested.append(self.path)

        def log_error(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=source)) as httpd:
        threading.Thread(target=httpd.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{httpd.server_port}", requested
        httpd.shutdown()


def test_addresses_are_downloaded_once_and_follow_their_rows(
    workspace, source, make_photos, rows, server, caplog
):
    site, requested = server
    make_photos("a.jpg", "b b.jpg", "c.jpg")
    workspace.root.mkdir()
    (workspace.root / "vmmr.toml").write_text("[crawl]\ndelay = 0")
    table = (
        "url,image_urls,listing,title,split\n"
        f"{site}/advert,{site}/a.jpg|{site}/b b.jpg,1,2016 Kia Rio,test\n"
        f"{site}/advert,{site}/gone.jpg,2,2019 Audi A4,\n"
        f"{site}/advert,file://{source}/c.jpg,3,,\n"
    )
    (source / "t.csv").write_text(table)
    summary = import_photos(workspace, source / "t.csv")
    assert (summary.new, summary.failed) == (2, 1)
    assert "gone.jpg" in caplog.text and "no path or http(s) address" in caplog.text
    row = rows()[f"{site}/a.jpg"]
    assert (row["listing"], row["model"], row["split"]) == ("1", "Rio", "test")
    assert (workspace.root / row["path"]).read_bytes() == (source / "a.jpg").read_bytes()

    requested.clear()
    (source / "t.csv").write_text(table.replace(",1,", ",7,").replace("gone", "c"))
    summary = import_photos(workspace, source / "t.csv")
    assert (summary.new, summary.unchanged, summary.failed) == (1, 2, 0)
    assert set(requested) - {"/robots.txt"} == {"/c.jpg"}
    assert sorted(row["listing"] for row in rows().values()) == ["2", "7", "7"]
