"""Log loss over the best peer's with few rows, all rows and gaps; overconfidence; and the time to fit."""

import numpy as np
import pandas as pd
from scipy.stats import gmean
from sklearn.calibration import CalibratedClassifierCV
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import KNNImputer
from sklearn.linear_model import LogisticRegressionCV
from sklearn.model_selection import GridSearchCV, StratifiedShuffleSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import bayesdensity as bd
from tests.benchmarks.measure import median_seconds, recorded_figures
from tests.benchmarks.protocol import load_measurements
from tests.benchmarks.tasks.thesis import report_on_split

TABLES = ["landsat", "vehicle", "sonar", "vowel", "ionosphere", "magic"]
TARGETS = {"few": 0.85, "full": 0.9, "gaps": 0.8}


def peers():
    def tempered(model):
        return CalibratedClassifierCV(model, method="temperature", cv=3)

    grid = {"estimator__C": [1, 10, 100], "estimator__gamma": [0.003, 0.02, 0.1, 0.5]}
    models = {
        "logistic, tuned": LogisticRegressionCV(Cs=8, cv=3, scoring="neg_log_loss", max_iter=300),
        "shrinkage lda": tempered(LinearDiscriminantAnalysis("lsqr", "auto")),
        "rbf svm": tempered(SVC(C=5)),
        "rbf svm, tuned": GridSearchCV(tempered(SVC()), grid, scoring="neg_log_loss", cv=3),
        "tempered extra trees": tempered(ExtraTreesClassifier(200, random_state=0)),
        "random forest": RandomForestClassifier(200, random_state=0),
        "gradient boosting": HistGradientBoostingClassifier(random_state=0),
    }
    return {name: make_pipeline(StandardScaler(), KNNImputer(), model) for name, model in models.items()}


def splits(table, labels, regime):
    rng = np.random.default_rng(0)
    used = rng.permutation(len(table))[:8000]
    table, labels, few = table[used], labels[used], regime == "few"
    size, repeats = 15 * len(np.unique(labels)) if few else 0.75, 3 if few or len(used) < 1500 else 1
    for train, test in StratifiedShuffleSplit(repeats, train_size=size, random_state=0).split(table, labels):
        rows = table[test[:2000]]
        hidden = rng.random(rows.shape) < (0.3 if regime == "gaps" else 0)
        yield table[train], labels[train], np.where(hidden, np.nan, rows), labels[test[:2000]]


def trial(model, folds):
    """The mean log loss, and whether each prediction made with over 99% confidence was wrong."""
    losses, blunders = [], []
    for table, labels, rows, truth in folds:
        chances = model.fit(table, labels).predict_proba(rows)
        of_truth = chances[model.classes_ == truth[:, None]]
        losses.append(-np.log(np.maximum(of_truth, 1e-6)).mean())
        blunders.extend(of_truth[chances.max(axis=1) > 0.99] < 0.5)
    return np.mean(losses), blunders


def run(options):
    ratios, blunders = {regime: [] for regime in TARGETS}, {regime: [] for regime in TARGETS}
    for name in options.tables:
        table = load_measurements(options.data, name)
        labels = pd.read_csv(options.data / f"{name}.csv")["class"].to_numpy(str)
        for regime in TARGETS:
            folds, case = list(splits(table, labels, regime)), f"{name} {regime}"
            figures = recorded_figures("classify", case)
            if options.peers:
                figures = {peer: trial(model, folds)[0] for peer, model in peers().items()}
            (loss, wrong), best = trial(bd.BayesClassifier(), folds), min(figures, key=figures.get)
            ratios[regime].append((loss + 0.02) / (figures[best] + 0.02))
            blunders[regime] += wrong
            print(
                f"{case:16} ours {loss:.3f}  peer {figures[best]:.3f} ({best}); wrong {sum(wrong)} of {len(wrong)} sure"
            )
        for rows in (2000, 6000) if len(table) >= 6000 else ():
            some = np.random.default_rng(0).permutation(len(table))[:rows]
            models = bd.BayesClassifier(), RandomForestClassifier(200), RandomForestClassifier(200, n_jobs=-1)
            times = [median_seconds(lambda m=m, data=(table[some], labels[some]): m.fit(*data)) for m in models]
            print("{} {} rows: fit {:.2f} s, forest {:.2f} s, forest on all cores {:.2f} s".format(name, rows, *times))
    if "landsat" in options.tables:
        report_on_split("Landsat's given split", bd.BayesClassifier(), options.data)
    for regime, target in TARGETS.items():
        print(
            f"{regime}: {gmean(ratios[regime]):.2f} (target {target}); {np.mean(blunders[regime]):.2%} wrong when sure"
        )
    return all(gmean(ratios[regime]) <= target for regime, target in TARGETS.items())
