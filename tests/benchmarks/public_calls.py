"""Every public call, beside its nearest peer. A family takes a `Table` and yields (call, job, peer, peer's job)."""

from functools import partial

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.covariance import LedoitWolf
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.ensemble import HistGradientBoostingClassifier, IsolationForest
from sklearn.impute import KNNImputer
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import KernelDensity

import bayesdensity as bd
from tests.benchmarks.tasks.gap_speed import curved_table


class Table:
    """Rows to fit, three classes, and a tenth as many rows to ask about, whole and with a fifth of their cells gone."""

    def __init__(self, rows, columns, as_frame):
        rng, self.p = np.random.default_rng(rows + columns), columns
        whole, asked = np.split(curved_table(rows + rows // 10, columns, rng), [rows])
        holed = np.where(rng.random(asked.shape) < 0.2, np.nan, asked)
        self.y = pd.qcut(whole[:, 0] + 0.3 * rng.normal(size=rows), 3, labels=False)
        self.names = [f"x{j}" for j in range(columns)] if as_frame else list(range(columns))
        wrap = partial(pd.DataFrame, columns=self.names) if as_frame else np.asarray
        self.x, self.asked, self.holed, self.values, self.count = *map(wrap, (whole, asked, holed)), whole, len(asked)


def paired(ours, peer, label, calls):
    for method, arguments in calls:
        jobs = (partial(getattr(model, method), *arguments) for model in (ours, peer))
        yield method, next(jobs), label, next(jobs)


def density_calls(t):
    return [("fit", [t.x]), ("score_samples", [t.asked]), ("sample", [t.count])]


def density(t):
    model, peer, few = bd.BayesDensity(n_jobs=1), GaussianMixture(8, random_state=0), max(t.count // 10, 1)
    yield from paired(model, peer, "GaussianMixture(8)", density_calls(t))
    yield "score_samples, one row", lambda: model.score_samples(t.asked[:1]), "same", lambda: peer.score(t.asked[:1])
    yield "score_samples, gaps", lambda: model.score_samples(t.holed)
    yield "marginal, scored", lambda: model.marginal(t.names[:1]).score_samples(t.values[: t.count, :1])
    yield "condition, drawn", lambda: model.condition({t.names[0]: 0.0}).sample(t.count)
    yield "impute", lambda: model.impute(t.holed), "KNNImputer", lambda: KNNImputer().fit(t.x).transform(t.holed)
    yield "predict_interval", lambda: model.predict_interval(t.holed)
    yield "sample_completions", lambda: model.sample_completions(t.holed)
    yield "cdf", lambda: model.cdf(t.names[0], np.linspace(-1, 1, t.count))
    yield "quantile, a tenth", lambda: model.quantile(t.names[0], np.linspace(0.01, 0.99, few))
    forest = IsolationForest(random_state=0).fit(t.x)
    yield "pvalues", lambda: model.pvalues(t.asked), "IsolationForest", lambda: forest.score_samples(t.asked)
    yield "pvalues, gaps, a tenth", lambda: model.pvalues(t.holed[:few])
    yield "explain, a tenth", lambda: model.explain(t.asked[:few])
    yield "credible_band", lambda: model.credible_band(t.asked)


def classifier(t):
    model, peer = bd.BayesClassifier(n_jobs=1), HistGradientBoostingClassifier(random_state=0)
    yield from paired(model, peer, "boosted trees", [("fit", [t.x, t.y]), ("predict_proba", [t.asked])])
    for name, rows in {"one row": t.asked[:1], "gaps": t.holed}.items():
        yield f"predict_proba, {name}", partial(model.predict_proba, rows), "same", partial(peer.predict_proba, rows)
    yield "density", lambda: model.density(0)


def thesis_classifier(t):
    ours, peer = bd.DensityClassifier(n_components=3), QuadraticDiscriminantAnalysis()
    yield from paired(ours, peer, "QDA", [("fit", [t.x, t.y]), ("predict_proba", [t.asked])])


def hermite(t):
    model = bd.HermiteDensity(4 if t.p <= 10 else 2)
    yield from paired(model, KernelDensity(bandwidth="scott"), "KernelDensity", density_calls(t))
    yield "marginal", lambda: model.marginal(t.names[:1])


def log_hermite(t):
    model = bd.LogHermiteDensity(4 if t.p <= 10 else 2)
    yield from paired(model, KernelDensity(bandwidth="scott"), "KernelDensity", density_calls(t))
    yield "credible_band", lambda: model.credible_band(t.asked)


def karhunen_loeve(t):
    yield from paired(bd.KarhunenLoeve(), PCA(whiten=True), "PCA", [("fit", [t.x]), ("transform", [t.asked])])


def covariance_calls(model, t):
    yield from paired(
        model, LedoitWolf(), "LedoitWolf", [("fit", [t.x]), ("score", [t.asked]), ("mahalanobis", [t.asked])]
    )
    normal = partial(stats.multivariate_normal.rvs, cov=model.covariance_, size=t.count)
    yield "sample", lambda: model.sample(t.count), "scipy normal", normal
    inverse = partial(stats.invwishart.rvs, t.p + 9, model.covariance_, 20)
    yield "sample_covariances(20)", lambda: model.sample_covariances(20), "scipy invwishart", inverse
    yield "credible_interval, 3 columns", lambda: model.credible_interval(columns=t.names[:3])


def wishart(t):
    yield from covariance_calls(bd.WishartCovariance(), t)


def graph_calls(graph, t):
    model = bd.GraphicalCovariance(graph, n_jobs=1)
    yield from covariance_calls(model, t)
    yield "impute", lambda: model.impute(t.holed), "KNNImputer", lambda: KNNImputer().fit(t.x).transform(t.holed)
    yield "predict_interval", lambda: model.predict_interval(t.holed)


def given_graph(t):
    yield from graph_calls(bd.DecomposableGraph.band(t.p, 2), t)


def learnt_graph(t):
    yield from graph_calls("learn", t)


def searches(t):
    model = bd.GraphicalCovariance(n_jobs=1)
    yield "fit and graph_", lambda: model.fit(t.x).graph_
    yield "edge_probabilities(10_000)", lambda: model.edge_probabilities(10_000)
    for graph, criterion in [("band", "evidence"), ("differential", "evidence"), ("differential", "forecast")]:
        yield f"{graph} by {criterion}", partial(bd.GraphicalCovariance(graph, criterion=criterion).fit, t.x)


def distributions(t):
    graph, scale, dof = bd.DecomposableGraph.band(t.p, 2), np.cov(t.values.T) + np.eye(t.p), t.p + 9
    yield "DecomposableGraph.from_adjacency", lambda: bd.DecomposableGraph.from_adjacency(graph.adjacency)
    inverse = bd.wishart.hyper_inverse_wishart(graph, 5, scale)
    for law, peer in [
        (inverse, stats.invwishart(dof, scale)),
        (bd.wishart.WishartPG.from_inverse(inverse), stats.wishart(dof, scale)),
        (bd.wishart.hyper_wishart(graph, dof, scale), stats.wishart(dof, scale)),
    ]:
        name, point, dense = type(law).__name__, law.rvs(random_state=0), peer.rvs(random_state=0)
        yield f"{name}.rvs", partial(law.rvs, t.count), "scipy, no graph", partial(peer.rvs, t.count)
        yield f"{name}.logpdf", partial(law.logpdf, point), "same", partial(peer.logpdf, dense)
        yield f"{name}.mean", law.mean


def widgets(t):
    few = t.values[:, :2]
    yield "explore_density", lambda: bd.widgets.explore_density(t.x)
    yield "explore_classifier", lambda: bd.widgets.explore_classifier(t.x, t.y)
    yield "explore_forecast", lambda: bd.widgets.explore_forecast(t.x)
    yield "explore_graph", lambda: bd.widgets.explore_graph(t.x)
    yield "explore_hermite", lambda: bd.widgets.explore_hermite(few[:, 0])
    yield "explore_shrinkage", lambda: bd.widgets.explore_shrinkage(np.cov(few.T))
    yield "explore_wishart", lambda: bd.widgets.explore_wishart(np.cov(few.T))
    yield "explore_priors", bd.widgets.explore_priors


USUAL_SHAPES = {
    density: (1000, 5),
    classifier: (500, 5),
    thesis_classifier: (1000, 5),
    hermite: (1000, 5),
    log_hermite: (1000, 4),
    karhunen_loeve: (1000, 20),
    wishart: (200, 20),
    given_graph: (200, 10),
    learnt_graph: (200, 20),
    searches: (100, 4),
    distributions: (200, 20),
    widgets: (150, 4),
}
