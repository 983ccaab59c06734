"""Clean, balanced, leak-free vehicle datasets, and the recognizers trained on them."""

import os

# Each of these libraries calls home unless told otherwise before it loads.
for _switch in ("ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY", "NO_ALBUMENTATIONS_UPDATE"):
    os.environ.setdefault(_switch, "1")
