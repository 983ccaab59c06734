"""The peers of the other benchmarks, on the inputs of interfaces.py. Each gives seconds by name."""

import sys

import balance_speed
import crawl_speed
from clean_peers import peer_command
from crop import DETR
from harness import measure
from label_speed import PLAIN_LOOP

import vmmr_data

PLAIN_SIGLIP = """
import sys, numpy, torch, transformers
from PIL import Image
model = transformers.SiglipVisionModel.from_pretrained("google/siglip-base-patch16-224")
with torch.inference_mode():
    for at in range(1, len(sys.argv), 8):
        pixels = numpy.stack([Image.open(f).resize((224, 224)) for f in sys.argv[at : at + 8]])
        model(pixel_values=torch.from_numpy(pixels).permute(0, 3, 1, 2) / 127.5 - 1)
"""
SAMPLES = (8, 56)


def kept_files(workspace):
    return [workspace / photo["path"] for photo in vmmr_data.list_photos(workspace, status="kept")]


def estimated(command, files):
    """For a peer that would take many minutes: a line through its times on two samples."""
    few, more = (measure([*command, *files[:count]]).seconds for count in SAMPLES)
    return few + (more - few) * (len(files) - SAMPLES[0]) / (SAMPLES[1] - SAMPLES[0])


def crawl(site, folder):
    commands = crawl_speed.peer_commands(site, folder / "urls.txt")
    names = {
        "ImagesPipeline": "Scrapy ImagesPipeline",
        "img2dataset": "img2dataset, original bytes",
    }
    return {name: crawl_speed.run(commands[key])[0].seconds for name, key in names.items()}


def clean(photos):
    tools = {"pHash": "imagededup_phash", "cleanvision": "cleanvision"}
    return {name: measure([*peer_command(tool), photos]).seconds for name, tool in tools.items()}


def crop(workspace):
    command = [sys.executable, "-c", DETR, workspace.parent / "boxes.json"]
    return {"DETR*": estimated(command, kept_files(workspace))}


def label(workspace):
    (listed := workspace.parent / "files.txt").write_text(
        "\n".join(map(str, kept_files(workspace)))
    )
    command = [sys.executable, "-c", PLAIN_LOOP, listed, workspace.parent / "loop seconds"]
    return {"torchvision": measure(command).seconds}


def balance(workspace):
    return {
        "albumentations": balance_speed.time_peer(vmmr_data.Workspace(workspace), "makes")[0][0]
    }


def train(workspace):
    files = [file for split in ("train", "val") for file in workspace.glob(f"*/cars/{split}/*/*")]
    return {"plain SigLIP's pass*": estimated([sys.executable, "-c", PLAIN_SIGLIP], files)}
