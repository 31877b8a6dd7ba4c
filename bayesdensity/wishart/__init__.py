"""Wishart moments, the conjugate prior, and the risks of shrinking a covariance.

The functions and laws share these arguments.

Parameters
----------
size : int
    The number of columns.
count, n : number
    The number of rows.
scatter : matrix
    S, the sum of x x' over zero-mean rows. The estimates of strength take the prior's mean to be I.
covariance, truth : matrix
    The true matrix, against which a loss measures an `estimate`, or each of a stack.
strength : float
    How many rows the prior is worth.
prior_mean, sample_mean : array-like
    A statistic's mean under the prior, and over the rows.
dof : float
    The degrees of freedom, as in `scipy.stats.wishart` and `invwishart`.
scale : matrix
    The scale, as there. On a graph it is θ, read on the diagonal and the edges, and a vector or a number is a diagonal.
graph : DecomposableGraph
    Where the precision may be other than zero.
alpha, beta : array-like
    One shape for each of `graph.cliques`, and one for each of `graph.separators`.
delta, deltas, delta0 : float or array-like
    One δ for all the cliques; one for each; and the first separator's, which is otherwise the first clique's.
random_state, n_jobs : int or None
    The seed and the number of workers, as in scikit-learn.
"""

from .flexible import InverseWishartPG
from .priors import hyper_inverse_wishart, reference_prior, scale_for_mean
from .precision import WishartPG
from .scatter import WishartQG, hyper_wishart
from .conjugate import conjugate_update, marginal_mean, marginal_variance
from .inverse import inverse_wishart_covariance, inverse_wishart_mean, inverse_wishart_variance
from .moments import wishart_characteristic, wishart_covariance, wishart_mean, wishart_variance
from .risks import bayes_risk_gain, sample_bayes_risk, sample_risk, shrinkage_wins, shrunk_bayes_risk, shrunk_risk
from .strength import diagonal_strength, hermite_strength, off_diagonal_strength
from .losses import mle_risks, reference_risks, squared_loss, stein_loss
from .study import simulate_risks, two_cliques_problem

__all__ = [
    "WishartQG",
    "hyper_wishart",
    "WishartPG",
    "mle_risks",
    "reference_risks",
    "simulate_risks",
    "squared_loss",
    "stein_loss",
    "two_cliques_problem",
    "hyper_inverse_wishart",
    "reference_prior",
    "scale_for_mean",
    "InverseWishartPG",
    "bayes_risk_gain",
    "conjugate_update",
    "diagonal_strength",
    "hermite_strength",
    "inverse_wishart_covariance",
    "inverse_wishart_mean",
    "inverse_wishart_variance",
    "marginal_mean",
    "marginal_variance",
    "off_diagonal_strength",
    "sample_bayes_risk",
    "sample_risk",
    "shrinkage_wins",
    "shrunk_bayes_risk",
    "shrunk_risk",
    "wishart_characteristic",
    "wishart_covariance",
    "wishart_mean",
    "wishart_variance",
]
