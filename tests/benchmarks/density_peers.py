"""Other density estimators, tuned as their manuals advise. Each gives the log density of `test`, fitted to `train`."""

import subprocess
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.special import logsumexp
from scipy.stats import gaussian_kde, multivariate_normal
from sklearn.mixture import BayesianGaussianMixture, GaussianMixture
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KernelDensity
from sklearn.preprocessing import PowerTransformer


def normal(train, test):
    return multivariate_normal.logpdf(test, mean=train.mean(axis=0), cov=np.cov(train, rowvar=False))


def scott_kernel(train, test):
    return gaussian_kde(train.T).logpdf(test.T)


def tuned_kernel(train, test):
    kernel = KernelDensity(leaf_size=1_000_000)  # One leaf makes the sums exact, even far out in the tails.
    search = GridSearchCV(kernel, {"bandwidth": np.geomspace(0.05, 1, num=10)}, cv=3, refit=False).fit(train[:4000])
    return kernel.set_params(**search.best_params_).fit(train).score_samples(test)


def mixture_search(n_jobs=None):
    candidates = {"n_components": [2**power for power in range(6)], "reg_covar": [0.0001, 0.01]}
    return GridSearchCV(GaussianMixture(random_state=0), candidates, cv=3, n_jobs=n_jobs)


def tuned_mixture(train, test):
    return mixture_search().fit(train).score_samples(test)


def warped_mixtures(train, test, count):
    """The average of `count` tuned mixtures in Yeo-Johnson columns, with the warp's Jacobian."""
    warp, step = PowerTransformer().fit(train).transform, 1e-6
    log_jacobian = np.log((warp(test + step) - warp(test - step)) / (2 * step)).sum(axis=1)
    settings = mixture_search().fit(warp(train)).best_params_
    members = [GaussianMixture(random_state=seed, **settings).fit(warp(train)) for seed in range(count)]
    return logsumexp([member.score_samples(warp(test)) for member in members], axis=0, b=1 / count) + log_jacobian


def variational_mixture(train, test):
    return BayesianGaussianMixture(n_components=20, random_state=0).fit(train).score_samples(test)


def vine_copula(train, test):
    from pyvinecopulib.sklearn import VineDensity

    return VineDensity().fit(train).score_samples(test)


MCLUST_PROGRAM = """
suppressPackageStartupMessages(library(mclust))
set.seed(0)
model <- densityMclust(as.matrix(read.table("train.txt")), verbose = FALSE, plot = FALSE)
scores <- predict(model, as.matrix(read.table("test.txt")), logarithm = TRUE)
write(scores, "scores.txt", ncolumns = 1)
"""


def mclust(train, test):
    with TemporaryDirectory() as name:
        folder = Path(name)
        np.savetxt(folder / "train.txt", train)
        np.savetxt(folder / "test.txt", test)
        (folder / "fit.R").write_text(MCLUST_PROGRAM)
        subprocess.run(["Rscript", "fit.R"], cwd=folder, timeout=90, check=True)
        return np.loadtxt(folder / "scores.txt")


# These need only SciPy and scikit-learn.
STANDARD_PEERS = {
    "normal": normal,
    "kernel, Scott's rule": scott_kernel,
    "kernel, tuned": tuned_kernel,
    "mixture, tuned": tuned_mixture,
    "variational mixture": variational_mixture,
    "Yeo-Johnson + tuned mixture": partial(warped_mixtures, count=1),
    "Yeo-Johnson + 10 tuned mixtures": partial(warped_mixtures, count=10),
}
PEERS = STANDARD_PEERS | {"vine copula": vine_copula, "mclust": mclust}
