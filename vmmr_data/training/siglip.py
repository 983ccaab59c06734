"""Frozen SigLIP: unit vectors for photos and for class names, in one space."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from tokenizers import Tokenizer

from vmmr_data.core.executor import batched
from vmmr_data.core.pretrained import choose_device, load_pretrained
from vmmr_data.core.weights import model_folder

_FILES = ("config.json", "model.safetensors", "tokenizer.json")
_TEXT_LENGTH = 64  # SigLIP was trained on text padded to this length, and reads the last token


def _number_type(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware computes in it; elsewhere it is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.bfloat16 if native else torch.float32


def _load(kind: Any, backbone: str, device: torch.device) -> Any:
    return load_pretrained(kind, backbone, _FILES, device, _number_type(device))


def _unit_vectors(output: Any) -> NDArray[np.float32]:
    return np.asarray(torch.nn.functional.normalize(output.pooler_output.float()).cpu().numpy())


class PhotoEncoder:
    def __init__(self, backbone: str, device: str) -> None:
        self._model = _load(transformers.SiglipVisionModel, backbone, choose_device(device))
        self.size: int = self._model.config.image_size
        self.batch_size = 8 if self._model.device.type == "cpu" else 128

    @torch.inference_mode()
    def encode(self, images: Sequence[NDArray[np.uint8]]) -> NDArray[np.float32]:
        """`images`: RGB, each (size, size, 3)."""
        pixels = torch.from_numpy(np.stack(images)).to(self._model.device).permute(0, 3, 1, 2)
        return _unit_vectors(self._model(pixel_values=(pixels / 127.5 - 1).to(self._model.dtype)))


load_photo_encoder = cache(PhotoEncoder)


@torch.inference_mode()
def encode_texts(texts: Sequence[str], backbone: str, device: str) -> NDArray[np.float32]:
    model = _load(transformers.SiglipTextModel, backbone, choose_device(device))
    tokenizer = Tokenizer.from_file(str(model_folder(backbone, _FILES) / "tokenizer.json"))
    tokenizer.enable_truncation(_TEXT_LENGTH)
    tokenizer.enable_padding(length=_TEXT_LENGTH, pad_id=tokenizer.token_to_id("</s>"))
    ids = [encoding.ids for encoding in tokenizer.encode_batch(list(texts))]
    batches = (torch.tensor(batch, device=model.device) for batch in batched(ids, 32))
    return np.concatenate([_unit_vectors(model(input_ids=batch)) for batch in batches])
