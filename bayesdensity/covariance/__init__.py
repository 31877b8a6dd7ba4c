"""Covariance estimators with conjugate priors."""
