"""The tools that `clean` is measured against. Runs in the peers' environment.

python clean_peers.py TOOL FOLDER [PAIRS.json]
"""

import json
import sys
from pathlib import Path

from harness import install_peers

PEERS = ("imagededup==0.3.3.post2", "cleanvision==0.3.7")


def peer_command(tool):
    return [install_peers("clean", PEERS, share_libraries=True) / "python", __file__, tool]


def imagededup_phash(folder):
    from imagededup.methods import PHash

    return PHash(verbose=False).find_duplicates(image_dir=folder)


def imagededup_cnn(folder):
    """Its default network with random weights, which cost the same time and need no download."""
    import torchvision

    network = torchvision.models.mobilenet_v3_small
    torchvision.models.mobilenet_v3_small = lambda **_: network()
    from imagededup.methods import CNN

    # Random weights make all photos alike, and listing every pair would count against it.
    return CNN(verbose=False).find_duplicates(image_dir=folder, min_similarity_threshold=1.0)


def cleanvision(folder):
    from cleanvision import Imagelab

    checks = ("dark", "light", "odd_aspect_ratio", "low_information", "blurry", "odd_size")
    Imagelab(folder, verbose=False).find_issues({check: {} for check in checks}, verbose=False)


def thesis(folder):
    """Full decode, pHash, ResNet-50 at 224 px in PyTorch, and a linear SVM's dot product."""
    import imagehash
    import timm
    import torch
    from PIL import Image

    network = timm.create_model("resnet50.a1_in1k", pretrained=True, num_classes=0).eval()
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(network))
    files, hashes, svm = sorted(Path(folder).iterdir()), set(), torch.nn.Linear(2048, 1)
    with torch.inference_mode():
        for start in range(0, len(files), 16):
            photos = [Image.open(file).convert("RGB") for file in files[start : start + 16]]
            hashes.update(map(imagehash.phash, photos))
            svm(network(torch.stack([transform(photo) for photo in photos])))


if __name__ == "__main__":
    tool, folder, *output = sys.argv[1:]
    found = globals()[tool](folder)
    if output:
        Path(output[0]).write_text(json.dumps(found))
