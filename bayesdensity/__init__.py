"""Bayesian density estimation for tables, with no tuning."""

from importlib import import_module
from importlib.metadata import version
from types import ModuleType

from . import wishart as wishart
from .covariance.wishart import WishartCovariance
from .density.estimator import BayesDensity
from .density.queries import Density
from .hermite.series_density import HermiteDensity

__version__ = version("bayesdensity")
__all__ = ["BayesDensity", "HermiteDensity", "Density", "WishartCovariance"]


def __getattr__(name: str) -> ModuleType:
    if name in ("plots", "widgets"):  # They load matplotlib and ipywidgets, so they wait until they are used.
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
