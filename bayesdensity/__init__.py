"""Bayesian density estimation for tables, with no tuning."""

from importlib import import_module
from importlib.metadata import version
from types import ModuleType

from . import covariance, wishart
from .covariance.graphical import GraphicalCovariance
from .covariance.wishart import WishartCovariance
from .density.classifier import BayesClassifier
from .density.estimator import BayesDensity
from .density.queries import Density
from .density.thesis_classifier import DensityClassifier
from .graphs.decomposable import DecomposableGraph
from .hermite.karhunen_loeve import KarhunenLoeve
from .hermite.log_density import LogHermiteDensity
from .hermite.series_density import HermiteDensity

__version__ = version("bayesdensity")
__all__ = [
    "BayesClassifier",
    "BayesDensity",
    "DecomposableGraph",
    "Density",
    "DensityClassifier",
    "GraphicalCovariance",
    "HermiteDensity",
    "KarhunenLoeve",
    "LogHermiteDensity",
    "WishartCovariance",
    "covariance",
    "wishart",
]


def __getattr__(name: str) -> ModuleType:
    if name in ("plots", "widgets"):  # They load matplotlib and ipywidgets, so they wait until they are used.
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
