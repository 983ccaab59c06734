"""Opens a transformers model in PyTorch, on the best device that is present."""

from collections.abc import Sequence
from typing import Any

import torch
import transformers

from vmmr_data.core.errors import VmmrError
from vmmr_data.core.weights import model_folder


def choose_device(wish: str) -> torch.device:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.mps.is_available(), "cpu": True}
    if wish == "auto":
        return torch.device(next(name for name, is_present in present.items() if is_present))
    if not present[wish]:
        raise VmmrError(f"PyTorch finds no {wish} device here; use --device auto or cpu")
    return torch.device(wish)


def fast_type(device: torch.device) -> torch.dtype:
    """A 16-bit type where the hardware computes in it; elsewhere it is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.bfloat16 if native else torch.float16
    native = device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.bfloat16 if native else torch.float32


def mixed_type(device: torch.device, network: torch.nn.Module) -> torch.dtype:
    """On a CPU, depthwise convolutions take twice as long in bfloat16."""
    depthwise = any(getattr(layer, "groups", 1) > 32 for layer in network.modules())
    return torch.float32 if depthwise and device.type == "cpu" else fast_type(device)


def load_pretrained(
    kind: Any, name: str, files: Sequence[str], device: torch.device, dtype: torch.dtype
) -> Any:
    folder = model_folder(name, files)
    # Where half of a model is loaded, the library would list the other half as unexpected.
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        model, report = kind.from_pretrained(
            folder, dtype=dtype, use_safetensors=True, output_loading_info=True
        )
    except Exception as error:
        raise VmmrError(f"cannot load {folder} as a {kind.__name__}: {error}") from error
    if report["missing_keys"]:  # the library would go on with random weights
        raise VmmrError(f"{folder} is not a whole {kind.__name__}")
    return model.to(device).eval()
