"""The recipes by name, each with its paper's settings. docs/recipes.md says where they depart."""

from dataclasses import dataclass, replace
from typing import Literal

Optimizer = Literal["sgd", "adam", "adamw", "rmsprop", "adadelta"]
Classifier = Literal["fc", "svm", "fdlsr-svm", "fdlsr-knn"]

SIGLIP = "google/siglip-base-patch16-224"
DEFAULT = "siglip-fdlsr"

# torchvision's weights are the papers' kind, and fine-tune far faster than timm's newer ones.
_RESNET50, _VGG16 = "timm/resnet50.tv_in1k", "timm/vgg16.tv_in1k"
_MOBILENET = "timm/mobilenetv3_large_100.ra_in1k"


@dataclass(frozen=True)
class Stage:
    blocks: int | None  # how many of the backbone's last blocks learn; None is all
    lr: float
    epochs: int


@dataclass(frozen=True)
class Recipe:
    """With no `stages` the backbone stays frozen, and FDLSR is fitted on its features."""

    backbone: str
    stages: tuple[Stage, ...] = ()
    # the network
    pretrained: bool = True
    size: int = 224
    head: Literal["dense", "cascade", "bilinear"] = "dense"
    dense: tuple[int, ...] = ()
    dropout: float = 0.0
    vgg_dense: bool = False  # keep VGG's two pretrained 4096-wide layers
    cbam: bool = False
    color_head: bool = False
    width: int = 8192
    mask: bool = False
    hierarchical_loss: bool = False
    classifier: Classifier | None = None
    # the loop
    batch_size: int = 32
    optimizer: Optimizer = "sgd"
    nesterov: bool = False
    weight_decay: float = 0.0
    dense_l2: float = 0.0
    longest_gradient: float | None = None
    schedule: Literal["constant", "tenth-every-40", "tenth-over-35", "cosine"] = "constant"
    patience: int = 5  # 0 never stops early
    first_scale: float = 1.0  # below 1, the pictures grow to `size` over the epochs
    smoothing: float = 0.0
    distill: bool = False
    mixed_precision: bool = True
    seed: int = 0
    # changes to each training picture, besides a flip
    shift: float = 0.0
    degrees: float = 0.0
    zoom: float = 0.0


_THESIS = Recipe(
    _RESNET50,
    (Stage(None, 0.001, 30),),
    dense=(256,),
    dense_l2=0.01,
    dropout=0.1,
    nesterov=True,
    shift=0.1,
    degrees=10,
)
_HBP = Recipe(
    "timm/resnet34.tv_in1k",
    (Stage(0, 1.0, 100), Stage(None, 0.01, 100)),
    size=448,
    head="bilinear",
    batch_size=16,
    weight_decay=1e-5,
    longest_gradient=3,  # or the first steps of the second stage undo the first
    schedule="tenth-every-40",
    patience=45,  # long enough to see the rate drop
    shift=0.0625,
)
_FDLSR = Recipe(
    _RESNET50,
    (Stage(0, 0.0001, 50), Stage(1, 0.0001, 50)),
    dense=(2048,),
    classifier="fdlsr-svm",
    batch_size=64,
    degrees=15,
    zoom=0.15,
)
_V_LOCALIZE = Recipe(
    "timm/repvgg_a2.rvgg_in1k",
    (Stage(1, 0.01, 110),),
    color_head=True,
    optimizer="adamw",
    weight_decay=0.01,
    schedule="tenth-over-35",
    patience=20,
)
_FINETUNE = Recipe(
    _RESNET50,
    (Stage(2, 0.0005, 12),),
    optimizer="adamw",
    weight_decay=0.05,
    schedule="cosine",
    patience=0,
    smoothing=0.1,
    shift=0.08,
    degrees=5,
    zoom=0.2,
)

RECIPES = {
    DEFAULT: Recipe(SIGLIP),
    "finetune": _FINETUNE,
    "student": replace(
        _FINETUNE,
        backbone=_MOBILENET,
        stages=(Stage(2, 0.003, 24),),
        first_scale=0.6,
        distill=True,
        smoothing=0,
    ),
    "thesis-resnet50": _THESIS,
    "thesis-vgg16": replace(_THESIS, backbone=_VGG16, vgg_dense=True),
    "thesis-cascade": replace(_THESIS, head="cascade"),
    "thesis-year": replace(_THESIS, head="cascade", optimizer="adadelta"),
    "hbp": _HBP,
    "wmhbp": replace(_HBP, mask=True, hierarchical_loss=True),
    "fdlsr-vgg16": replace(_FDLSR, backbone=_VGG16),
    "fdlsr-resnet50": _FDLSR,
    "fdlsr-resnet152": replace(_FDLSR, backbone="timm/resnet152.tv_in1k"),
    "vlocalize-repvgg": _V_LOCALIZE,
    "vlocalize-resnet50": replace(_V_LOCALIZE, backbone=_RESNET50),
    "vlocalize-cbam": replace(_V_LOCALIZE, backbone=_RESNET50, cbam=True),
    "vlocalize-mobilenetv3": replace(_V_LOCALIZE, backbone=_MOBILENET),
    "vlocalize-vgg16": replace(_V_LOCALIZE, backbone=_VGG16, stages=(Stage(1, 0.0001, 110),)),
}
