import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import check_estimator

from vmmr_data import FDLSR
from vmmr_data.training.classifiers import fit_classifiers
from vmmr_data.training.frozen import fit_head
from vmmr_data.training.heads import Examples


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
    check_estimator(FDLSR(), on_skip=None)
    assert cross_val_score(FDLSR(), *load_digits(return_X_y=True)).mean() > 0.88


def test_names_that_mean_nothing_do_no_harm():
    chance = np.random.default_rng(0)
    truth = np.arange(900) % 6
    features = chance.normal(size=(6, 64))[truth] + chance.normal(size=(900, 64)) * 1.5
    names = chance.normal(size=(6, 64))
    features, names = (v / np.linalg.norm(v, axis=1, keepdims=True) for v in (features, names))
    cars = np.arange(900).astype(str)
    train, val = (Examples(features[k], truth[k], cars[k]) for k in (np.s_[:400], np.s_[400:500]))
    head = fit_head(train, val, names).head
    assert np.mean(head.logits(features[500:]).argmax(axis=1) == truth[500:]) > 0.97


@pytest.mark.parametrize("classes", [2, 10])
def test_the_stored_classifiers_answer_as_scikit_learns(classes):
    x, labels = load_digits(n_class=classes, return_X_y=True)
    heads = fit_classifiers(Examples(x[:200], labels[:200], labels[:200]))
    pipelines = {
        "svm": make_pipeline(Normalizer(), LinearSVC(random_state=0)),
        "fdlsr-svm": make_pipeline(FDLSR(), LinearSVC(random_state=0)),
        "fdlsr-knn": make_pipeline(FDLSR(), KNeighborsClassifier(1)),
    }
    for name, pipeline in pipelines.items():
        expected = pipeline.fit(x[:200], labels[:200]).predict(x[200:])
        assert heads[name].logits(x[200:]).argmax(axis=1).tolist() == expected.tolist()
