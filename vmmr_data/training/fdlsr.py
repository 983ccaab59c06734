"""Fisher discriminative least squares regression."""

from typing import Any, Self

import numpy as np
import scipy.linalg
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.preprocessing import normalize
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data


class FDLSR(ClassifierMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Projects features so that each class draws together and classes move apart.

    From "A Novel FDLSR-Based Technique for View-Independent Vehicle Make and Model Recognition",
    with the sign of the class-mean term in its Algorithm 1 corrected. `beta` weighs the relaxed
    labels, `fisher` (λ) the Fisher term and `tau` the ridge. A sample gets the class whose mean
    projection is nearest by angle.

    Fitted attributes: `projection_` (classes, features), `means_` (classes, classes).
    """

    def __init__(
        self,
        beta: float = 1.0,
        fisher: float = 1.0,
        tau: float = 0.01,
        max_iter: int = 30,
        tol: float = 1e-4,
    ) -> None:
        self.beta = beta
        self.fisher = fisher
        self.tau = tau
        self.max_iter = max_iter
        self.tol = tol

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """X: (samples, features). Samples are rows here, and columns in the paper."""
        samples, y = validate_data(self, X, y, dtype=[np.float64, np.float32])
        check_classification_targets(y)
        self.classes_, classes = np.unique(y, return_inverse=True)
        x = normalize(samples)
        onehot = np.eye(len(self.classes_), dtype=x.dtype)[classes]
        signs, sizes = 2 * onehot - 1, onehot.sum(axis=0)[:, None]
        gram = x.T.astype(np.float64) @ x + self.tau * np.eye(x.shape[1])
        solver = scipy.linalg.solve(gram, x.T, assume_a="pos").astype(x.dtype)

        targets, slack = onehot, np.zeros_like(onehot)
        projection = solver @ targets
        for self.n_iter_ in range(1, self.max_iter + 1):  # noqa: B020
            class_means = onehot.T @ targets / sizes
            pull = self.fisher * (2 * class_means - targets.mean(axis=0))[classes]
            targets = x @ projection + self.beta * (onehot + signs * slack) + pull
            targets /= 1 + self.beta + 2 * self.fisher
            before, projection = projection, solver @ targets
            slack = np.maximum(signs * (targets - onehot), 0)
            if np.square(projection - before).sum() < self.tol:
                break
        self.projection_ = projection.T
        self.means_ = normalize(onehot.T @ normalize(x @ projection))
        return self

    def transform(self, X: ArrayLike) -> NDArray[Any]:
        """Unit vectors of shape (samples, classes)."""
        check_is_fitted(self)
        samples = validate_data(self, X, reset=False, dtype=[np.float64, np.float32])
        return np.asarray(normalize(samples @ self.projection_.T))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        nearest = (self.transform(X) @ self.means_.T).argmax(axis=1)
        return np.asarray(self.classes_[nearest])
