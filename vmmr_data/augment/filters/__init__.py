"""Applies the filters that `filter_ranges` names."""

from collections.abc import Callable, Sequence

from vmmr_data.augment.filter_ranges import Step
from vmmr_data.augment.filters import camera, scene, tones, weather
from vmmr_data.augment.filters.blending import Pixels
from vmmr_data.core.boxes import Box

_OF_PIXELS: dict[str, Callable[..., Pixels]] = {
    function.__name__: function
    for function in (
        *(tones.lighter, tones.saturation, tones.invert, tones.contrast),
        *(tones.grayscale, tones.hist, weather.foggy, weather.rainy, weather.drops),
        *(camera.blur, camera.lowres, camera.jpeg, camera.motion, camera.noise, camera.night),
    )
}
_OF_SCENE: dict[str, Callable[..., Pixels]] = {
    "affine": scene.affine,
    "background": scene.background,
}


def apply_steps(steps: Sequence[Step], pixels: Pixels, box: Box | None) -> Pixels:
    """RGB in and out, at one size. A step's parameters settle every pixel."""
    for name, parameters in steps:
        if name in _OF_SCENE:
            pixels = _OF_SCENE[name](pixels, box, **parameters)
        else:
            pixels = _OF_PIXELS[name](pixels, **parameters)
    return pixels


def box_after(steps: Sequence[Step], box: Box | None, size: tuple[int, int]) -> Box | None:
    """`affine` alone moves the vehicle, and always comes last."""
    if box and steps and steps[-1][0] == "affine":
        return scene.moved_box(box, size, **steps[-1][1])
    return box
