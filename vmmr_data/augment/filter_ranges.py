"""The filters by name, and the range from which each of their parameters is drawn."""

import random

Parameters = dict[str, float]
Ranges = dict[str, dict[str, tuple[float, float]]]
Step = tuple[str, Parameters]

_SEED = (0, 2**31)

# The eleven of "Automatic vehicle make and model recognition". Whole bounds give whole numbers.
THESIS: Ranges = {
    "lighter": {"added": (20, 65)},
    "saturation": {"gain": (1.3, 2.0)},
    "blur": {"sigma": (1.0, 2.5)},
    "invert": {},
    "contrast": {"gain": (1.2, 1.6)},
    "affine": {"degrees": (-7.0, 7.0), "shear": (-0.1, 0.1), "scale": (0.88, 1.0)},
    "grayscale": {},
    "hist": {},
    "foggy": {"density": (0.5, 1.1), "seed": _SEED},
    "rainy": {"wind": (-0.35, 0.35), "seed": _SEED},
    "drops": {"count": (18, 40), "seed": _SEED},
}
# What a traffic camera does to a car. `side` is the longer side that the picture passes through.
DEGRADATIONS: Ranges = {
    "lowres": {"side": (24, 96), "method": (0, 3)},
    "jpeg": {"side": (64, 224), "quality": (10, 45)},
    "motion": {"length": (0.02, 0.07), "degrees": (-25.0, 25.0)},
    "noise": {"side": (96, 256), "sigma": (6.0, 20.0), "seed": _SEED},
    "night": {"exposure": (0.25, 0.5), "tint": (-1.0, 1.0), "seed": _SEED},
}
RANGES: Ranges = {**THESIS, **DEGRADATIONS, "background": {"seed": _SEED}}
FILTERS = tuple(RANGES)
# A name that recurs is used more often. `benchmarks/degradation.py` measures this mix.
DEFAULT_MIX = (*FILTERS, *["lowres"] * 9, *["jpeg"] * 2)

# Even a change of brightness turns grey into silver or black.
COLOR_SAFE = ("blur", "affine", "rainy", "drops", "lowres", "jpeg", "motion", "noise", "background")


def draw_step(name: str, chance: random.Random) -> Step:
    """Only `random()` is used, whose sequence Python keeps the same in every version."""
    parameters = {}
    for key, (low, high) in RANGES[name].items():
        is_whole = isinstance(low, int)
        value = low + chance.random() * (high - low + is_whole)
        parameters[key] = int(value) if is_whole else round(value, 3)
    return name, parameters
