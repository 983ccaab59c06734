"""Frozen SigLIP: unit vectors for photos and for class names, in one space."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from tokenizers import Tokenizer
from torch.nn import functional

from vmmr_data.core.executor import batched
from vmmr_data.core.pretrained import choose_device, fast_type, load_pretrained
from vmmr_data.core.weights import model_folder

_FILES = ("config.json", "model.safetensors", "tokenizer.json")
_TEXT_LENGTH = 64  # SigLIP was trained on text padded to this length, and reads the last token


class PhotoTower(torch.nn.Module):
    def __init__(self, backbone: str) -> None:
        super().__init__()
        kind, cpu = transformers.SiglipVisionModel, torch.device("cpu")
        self.body: Any = load_pretrained(kind, backbone, _FILES, cpu, torch.float32)

    def forward(self, pixels: torch.Tensor) -> dict[str, torch.Tensor]:
        """`pixels`: (photos, size, size, 3), from 0 to 255.

        The `features` are two unit vectors end to end: the one that text is compared with, and
        the mean of the patches, which keeps details that no caption names.
        """
        output = self.body(pixel_values=pixels.permute(0, 3, 1, 2).float() / 127.5 - 1)
        halves = output.pooler_output, output.last_hidden_state.float().mean(1)
        return {"features": torch.cat([functional.normalize(half.float()) for half in halves], 1)}


@torch.inference_mode()
def encode_texts(texts: Sequence[str], backbone: str, device: str) -> NDArray[np.float32]:
    place = choose_device(device)
    model = load_pretrained(transformers.SiglipTextModel, backbone, _FILES, place, fast_type(place))
    tokenizer = Tokenizer.from_file(str(model_folder(backbone, _FILES) / "tokenizer.json"))
    tokenizer.enable_truncation(_TEXT_LENGTH)
    tokenizer.enable_padding(length=_TEXT_LENGTH, pad_id=tokenizer.token_to_id("</s>"))
    ids = [encoding.ids for encoding in tokenizer.encode_batch(list(texts))]
    outputs = (model(input_ids=torch.tensor(batch, device=place)) for batch in batched(ids, 32))
    vectors = torch.cat([output.pooler_output.float().cpu() for output in outputs])
    return np.asarray(functional.normalize(vectors).numpy())
