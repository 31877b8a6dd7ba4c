"""Bayesian density estimation for tables, with no tuning."""

from importlib.metadata import version

__version__ = version("bayesdensity")
