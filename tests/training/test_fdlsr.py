import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.model_selection import cross_val_score

from vmmr_data import FDLSR
from vmmr_data.training.model import Examples
from vmmr_data.training.scores import score
from vmmr_data.training.siglip_fdlsr import fit_head


def test_the_projection_is_that_of_the_papers_equations():
    x, labels = (part[:200] for part in load_digits(return_X_y=True))
    X, Y = (x / np.linalg.norm(x, axis=1, keepdims=True)).T, np.eye(10)[labels].T
    beta, lam, tau = 0.5, 2.0, 0.1
    G, H, T = 2 * Y - 1, Y, np.zeros_like(Y)
    factor = X.T @ np.linalg.inv(X @ X.T + tau * np.eye(64))
    for _ in range(5):
        means = np.column_stack([H[:, labels == label].mean(axis=1) for label in labels])
        pull = 2 * lam * means - lam * H.mean(axis=1, keepdims=True)
        H = (H @ factor @ X + beta * (Y + G * T) + pull) / (1 + beta + 2 * lam)
        T = np.maximum(G * (H - Y), 0)
    fitted = FDLSR(beta, lam, tau, max_iter=5, tol=0).fit(x, labels)
    assert fitted.projection_ == pytest.approx(H @ factor, abs=1e-8)


def test_it_classifies_as_a_scikit_learn_estimator():
    assert cross_val_score(FDLSR(), *load_digits(return_X_y=True)).mean() > 0.88


def test_names_that_mean_nothing_do_no_harm():
    chance = np.random.default_rng(0)
    truth = np.arange(900) % 6
    features = chance.normal(size=(6, 64))[truth] + chance.normal(size=(900, 64)) * 1.5
    names = chance.normal(size=(6, 64))
    features, names = (v / np.linalg.norm(v, axis=1, keepdims=True) for v in (features, names))
    cars = np.arange(900).astype(str)
    train, val = (Examples(features[k], truth[k], cars[k]) for k in (np.s_[:400], np.s_[400:500]))
    head = fit_head(train, val, names)
    assert np.mean(head.probabilities(features[500:]).argmax(axis=1) == truth[500:]) > 0.97


def test_scores_count_photos_and_classes():
    probabilities = np.array([[7, 6, 5, 4, 3, 2]] * 4, float)
    scores = score("test", probabilities, np.array([0, 0, 4, 5]), list("abcdef"))
    assert (scores.top1, scores.top5, scores.mean_class_top1) == (0.5, 0.75, 1 / 3)
