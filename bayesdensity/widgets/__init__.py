"""Live pictures for notebooks. Each works with no argument, or on your own table or model."""

from .classifier import explore_classifier
from .density import explore_density
from .forecast import explore_forecast
from .graph import explore_graph
from .hermite import explore_hermite
from .priors import explore_priors
from .shrinkage import explore_shrinkage
from .wishart import explore_wishart

__all__ = [
    "explore_classifier",
    "explore_density",
    "explore_forecast",
    "explore_graph",
    "explore_hermite",
    "explore_priors",
    "explore_shrinkage",
    "explore_wishart",
]
