"""The logistic regression behind every calibrated score."""

import numpy as np
from sklearn.linear_model import LogisticRegression


def logistic_weights(
    features: np.ndarray, outcomes: np.ndarray, ridge: float = 0.1, counts: np.ndarray | None = None
) -> np.ndarray:
    """One weight for each column, of which a constant one gives the offset. `counts` weigh the rows."""
    # Two rows of zeros move no weight, and let a type be fitted that is never right.
    features = np.vstack([features, np.zeros((2, features.shape[1]))])
    model = LogisticRegression(C=1 / ridge, fit_intercept=False, solver="newton-cholesky")
    model.fit(features, [*outcomes, False, True], None if counts is None else [*counts, 1, 1])
    return model.coef_[0].round(4)
