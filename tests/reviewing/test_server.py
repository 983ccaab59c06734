import io
import json
import os
import shutil
import signal
import socket
import subprocess
import sys

import pytest
import requests
from PIL import Image

import vmmr_data
from vmmr_data.labeling.review.stage import review


def test_every_address_needs_the_token(client):
    photo = client.column("id", "large")[0]
    change = [{"listings": ["Rio0"], "values": {"color": "red"}}]
    for token in ("x", "é", client.page.token[:-1]):
        for path in ("page/main.js", "colors/keys", "workspace", f"photos/{photo}/small"):
            assert client.session.get(f"{client.origin}/{token}/{path}").status_code == 403
        assert client.session.get(client.origin, params={"token": token}).status_code == 403
        assert client.session.post(f"{client.origin}/{token}/save", json=change).status_code == 403
    assert client.session.get(client.origin).status_code == 403
    assert client.column("color", "Rio0-0") == [None]
    page = client.session.get(client.page.url)
    assert "frame-ancestors 'none'" in page.headers["Content-Security-Policy"]
    assert "Set-Cookie" not in page.headers


def test_host_and_origin_must_be_its_own(client):
    def status(**headers):
        change = [{"listings": ["Rio0"], "values": {"color": "red"}}]
        return client.request("save", change, headers=headers).status_code

    for host in ("dealer.example", "127.0.0.1.dealer.example", "localhost@dealer.example", ""):
        assert status(Host=host) == 403
    for origin in ("https://dealer.example", "null", "http://127.0.0.1", f"{client.origin}0"):
        assert status(Origin=origin) == 403
    assert client.column("color", "Rio0-0") == [None]
    assert status(Origin=client.origin) == 200
    assert status(Host="localhost:9000", Origin="http://localhost:9000") == 200  # a tunnel


def test_only_catalogued_photos_are_served_and_never_their_own_bytes(client):
    photos = client.photos()
    shutil.copy(
        client.workspace.root / photos["large"]["path"], client.workspace.root / "raw/x.jpg"
    )
    for path in (
        "photos/x/small",
        "photos/raw%2Fx.jpg/large",
        "photos/..%2Fcatalog.sqlite/large",
        f"photos/{photos['broken']['id']}/large",
        "page/..%2Fserver.py",
        photos["large"]["path"],
    ):
        assert client.request(path).status_code in (403, 404), path
    response = client.request(f"photos/{photos['large']['id']}/small")
    assert response.headers["Content-Type"] == "image/jpeg"
    assert max(Image.open(io.BytesIO(response.content)).size) <= 640


def test_a_photo_is_shown_upright_whatever_its_format(lot, serve):
    exif, data = Image.Exif(), io.BytesIO()
    exif[0x0112] = 6
    Image.new("RGB", (200, 100)).save(data, "WEBP", exif=exif)
    lot.add("turned", data.getvalue())
    photo = lot.bring_in()["turned"]["id"]
    shown = Image.open(io.BytesIO(serve().request(f"photos/{photo}/large").content))
    assert (shown.format, shown.size) == ("JPEG", (100, 200))


def test_wrong_starts_are_named(client, tmp_path):
    with pytest.raises(vmmr_data.VmmrError, match="holds no photos"):
        review(tmp_path / "nowhere")
    with pytest.raises(vmmr_data.UsageError, match="port must be"):
        review(client.workspace, port=70000)
    with pytest.raises(vmmr_data.VmmrError, match="already in use; choose another --port"):
        review(client.workspace, port=client.page.port)


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize(("ending", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_the_command_prints_its_address_and_loses_nothing_at_its_end(client, ending, status):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "vmmr_data", "review", "--no-open", "--json"]
    with subprocess.Popen(
        [*command, "--port", str(port)],
        env=os.environ | {"VMMR_WORKSPACE": str(client.workspace.root), "PYTHONUNBUFFERED": ""},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            said = json.loads(process.stdout.readline())
            assert said["url"] == f"http://127.0.0.1:{port}/?token={said['token']}"
            change = [{"listings": ["Rio0"], "values": {"color": "red"}}]
            assert client.session.post(f"http://127.0.0.1:{port}/{said['token']}/save", json=change)
        finally:
            process.send_signal(ending)
        output, messages = process.communicate(timeout=20)
    assert (process.returncode, output) == (status, "")
    assert messages.splitlines()[1:] == (["Saved 1 decision."] if status == 130 else [])
    assert client.column("color", "Rio0-0") == ["red"]


def test_closing_stops_the_server(client):
    with client.page as page:
        assert client.session.get(page.url).ok
    page.wait()
    with pytest.raises(requests.ConnectionError):
        client.session.get(page.url)
