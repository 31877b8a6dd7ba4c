"""Held-out normal log density of a precision matrix learnt from few rows, and the time to learn it."""

import numpy as np
from scipy.stats import gmean
from sklearn.covariance import OAS, GraphicalLassoCV, LedoitWolf

import bayesdensity as bd
from tests.benchmarks.measure import median_seconds, recorded_figures, report_gain
from tests.benchmarks.protocol import load_measurements, standardise

CASES = {  # The table, training rows, columns, and what is done to the values first.
    "stocks": ("stock_returns", 120, 150, lambda returns: np.clip(returns, -0.1, 0.1)),
    "calls": ("call_center", 80, 102, lambda counts: np.sqrt(counts + 0.25)),
    "bank": ("bank_calls_10min", 60, 84, lambda counts: np.sqrt(counts + 0.25)),
    "sonar": ("sonar", 50, 60, np.asarray),
    "landsat": ("landsat", 50, 36, np.asarray),
    "vehicle": ("vehicle", 30, 18, np.asarray),
}
TABLES, RACED = list(CASES), ["stocks", "calls", "sonar"]


def nonlinear_shrinkage(train):
    from nonlinshrink import shrink_cov

    return np.linalg.inv(shrink_cov(train))


PEERS = {
    "Ledoit-Wolf": lambda train: LedoitWolf().fit(train).precision_,
    "OAS": lambda train: OAS().fit(train).precision_,
    "graphical lasso, tuned": lambda train: GraphicalLassoCV(n_jobs=-1).fit(train).precision_,
    "nonlinear shrinkage": nonlinear_shrinkage,
}


def ours(train):
    return bd.GraphicalCovariance().fit(train).precision_


def splits(folder, case):
    name, rows, columns, prepare = CASES[case]
    table = prepare(load_measurements(folder, name))[:, :columns]
    orders = (np.random.default_rng(seed).permutation(len(table)) for seed in (0, 1))
    return [standardise(table, order[:rows], order[rows : rows + 2000]) for order in orders]


def score(method, folds):
    factors = [(np.linalg.cholesky(method(train)), test) for train, test in folds]
    return np.mean(
        [np.log(L.diagonal() / np.sqrt(2 * np.pi)).sum() - ((x @ L) ** 2).sum(1).mean() / 2 for L, x in factors]
    )


def run(options):
    gains, ratios = [], []
    for case in options.tables:
        folds = splits(options.data, case)
        figures = {p: score(PEERS[p], folds) for p in PEERS} if options.peers else recorded_figures("covariance", case)
        gains.append(report_gain(case, score(ours, folds), figures))
        if case in RACED:
            mine, theirs = (
                median_seconds(lambda f=f, x=folds[0][0]: f(x)) for f in (ours, PEERS["graphical lasso, tuned"])
            )
            ratios.append(theirs / mine)
            print(f"{'':12} ours {mine:.2f} s, the graphical lasso {theirs:.2f} s")
    speed_up = gmean(ratios) if ratios else np.inf
    print(f"Gain: median {np.median(gains):+.2f} (target +2), worst {min(gains):+.2f} (target 0)")
    print(f"Speed-up: {speed_up:.1f}x (target 10x)")
    return np.median(gains) >= 2 and min(gains) >= 0 and speed_up >= 10
