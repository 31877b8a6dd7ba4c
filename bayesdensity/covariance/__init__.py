"""Covariance estimators with conjugate priors."""

from .star import StarEstimate, star_mle

__all__ = ["StarEstimate", "star_mle"]
