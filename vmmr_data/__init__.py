"""Clean, balanced, leak-free vehicle datasets, and the recognizers trained on them."""

import os

import lazy_loader

# Each of these libraries calls home unless told otherwise before it loads.
for _switch in ("ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY"):
    os.environ.setdefault(_switch, "1")

# `__init__.pyi` lists the public names. Each loads its libraries only when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
