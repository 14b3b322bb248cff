"""Fits the thesis's two SVMs, and stores them as plain numbers."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from tv_sound_agent.detectors.svm import log_mean_tv_score, median_without_outliers
from tv_sound_agent.features import Floats

from ..datasets import clips
from ..work_dir import WorkDir
from . import export

_CLIPS = 1500
"""Enough for one number. More would only add support vectors."""
_MEASURES: dict[str, tuple[str, Callable[[Floats], float]]] = {
    "ebm": ("balances", median_without_outliers),
    "yamnet-tv": ("tv_logits", log_mean_tv_score),
}


def train(work: WorkDir, out: Path) -> None:
    """Fit and export `ebm` and `yamnet-tv`."""
    for name, (feature, measure) in _MEASURES.items():
        data, _ = clips.load(work, feature)
        values = np.array([measure(scene.astype(np.float32)) for scene in data[feature][:_CLIPS]])
        svm = _fit(values, data["media"][:_CLIPS])
        for folder in (work.float_models, out):  # The default needs `yamnet-tv` beside its float networks too.
            folder.mkdir(parents=True, exist_ok=True)
            export.write_manifest(work, folder, name, svm=svm)


def _fit(values: Any, media: Any) -> dict[str, Any]:
    """Fit an RBF SVM, and fold into it the sigmoid that turns its margin into a probability."""
    # With the usual 1 / variance the margin is a step, and all values on one side of it get the same score.
    gamma = 0.1 / values.var()
    svm = SVC(kernel="rbf", gamma=gamma, class_weight="balanced").fit(values[:, None], media)
    platt = LogisticRegression(class_weight="balanced").fit(svm.decision_function(values[:, None])[:, None], media)
    slope, offset = platt.coef_.item(), platt.intercept_.item()
    return {
        "gamma": gamma,
        # Far from all support vectors an RBF SVM answers with its bias alone, so values are held_out inside this range.
        "range": np.percentile(values, [1, 99]).tolist(),
        "vectors": svm.support_vectors_[:, 0].round(6).tolist(),
        "weights": (slope * svm.dual_coef_[0]).round(6).tolist(),
        "bias": slope * svm.intercept_.item() + offset,
    }
