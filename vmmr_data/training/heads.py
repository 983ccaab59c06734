"""A classifier that was fitted on fixed features: FDLSR, an SVM or nearest neighbours."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


class Examples(NamedTuple):
    features: Floats
    truth: NDArray[np.intp]  # class numbers
    cars: NDArray[np.str_]

    def where(self, chosen: NDArray[np.bool_]) -> "Examples":
        return Examples._make(column[chosen] for column in self)

    def plus(self, other: "Examples") -> "Examples":
        pairs: Iterable[tuple[Any, Any]] = zip(self, other, strict=True)
        return Examples._make(np.concatenate(pair) for pair in pairs)


class Head(NamedTuple):
    """Its arrays are NumPy's, or PyTorch's where `xp` is `torch`."""

    rows: Any  # (classes, rows a class, dimensions); a class scores what its best row does
    bias: Any  # (classes,)
    projection: Any = None  # (dimensions, features)
    texts: Any = None  # (classes, n): the classes' names, against the first n features

    def logits(self, features: Any, xp: Any = np) -> Any:
        logits = self.photo_part(features, xp) + self.bias
        return logits if self.texts is None else logits + self.name_part(features)

    def photo_part(self, features: Any, xp: Any = np) -> Any:
        vectors = features if self.projection is None else features @ self.projection.T
        vectors = vectors / ((vectors * vectors).sum(1)[:, None] + 1e-20) ** 0.5
        classes, each, dimensions = self.rows.shape
        scores = vectors @ self.rows.reshape(-1, dimensions).T
        return xp.amax(scores.reshape(-1, classes, each), 2)

    def name_part(self, features: Any) -> Any:
        return features[:, : self.texts.shape[1]] @ self.texts.T

    def arrays(self) -> dict[str, Floats]:
        parts = {name: array for name, array in self._asdict().items() if array is not None}
        return {name: np.ascontiguousarray(array, np.float32) for name, array in parts.items()}
