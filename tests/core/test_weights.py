import hashlib
import socket

import pytest
from samples import drawn_car

from vmmr_data import VmmrError
from vmmr_data.core.weights import model_folder, weights_checksum

RESNET = "timm/resnet18.a1_in1k"


@pytest.fixture
def no_hub(tmp_path):
    """Empty caches, and a hub address on a port of ours that refuses every connection."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        yield {
            "HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}",
            "HF_HUB_CACHE": str(tmp_path / "hub"),
            "XDG_CACHE_HOME": str(tmp_path / "cache"),
            "HOME": str(tmp_path),
            "no_proxy": "127.0.0.1",
        }


def test_a_model_that_cannot_be_downloaded_is_named_and_a_folder_serves(lot, cli, no_hub, tmp_path):
    lot.add("car", drawn_car(1))
    lot.bring_in()
    [line] = cli("clean", status=1, **no_hub).stderr.splitlines()
    assert RESNET in line
    assert "DIR/resnet18.a1_in1k and set VMMR_MODELS=DIR" in line

    (tmp_path / "models").mkdir()
    (tmp_path / "models/resnet18.a1_in1k").symlink_to(model_folder(RESNET, ["model.safetensors"]))
    assert "(1 read)" in cli("clean", VMMR_MODELS=str(tmp_path / "models"), **no_hub).stdout


def test_a_folder_that_lacks_a_file_says_which(tmp_path):
    with pytest.raises(VmmrError, match=r"lacks model\.safetensors"):
        model_folder(str(tmp_path), ["model.safetensors"])


def test_weights_have_one_checksum_wherever_the_hub_client_keeps_them(tmp_path):
    """With Xet, a model's blob is itself a link into a store that all models share."""
    sha256 = hashlib.sha256(b"weights").hexdigest()
    stored, blob = tmp_path / "blobs/ab" / ("ab" * 32), tmp_path / "model/blobs" / sha256
    snapshot = tmp_path / "model/snapshots/1/model.safetensors"
    for file in (stored, blob, snapshot):
        file.parent.mkdir(parents=True)
    stored.write_bytes(b"weights")
    blob.symlink_to(stored)
    snapshot.symlink_to(f"../../blobs/{sha256}")
    assert weights_checksum(snapshot) == weights_checksum(stored) == sha256
