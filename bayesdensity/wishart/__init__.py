"""Wishart moments, the conjugate prior, and the risks of shrinking a covariance."""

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
