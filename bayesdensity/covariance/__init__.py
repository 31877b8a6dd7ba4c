"""Covariance estimators with conjugate priors."""

from .chain import EdgeProbabilities, edge_probabilities
from .search import search_graph
from .star import StarEstimate, star_mle

__all__ = ["EdgeProbabilities", "StarEstimate", "edge_probabilities", "search_graph", "star_mle"]
