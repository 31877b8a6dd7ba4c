"""Live pictures for notebooks. Each works with no argument, or on your own table or model."""

from .density import explore_density
from .hermite import explore_hermite
from .shrinkage import explore_shrinkage
from .wishart import explore_wishart

__all__ = [
    "explore_density",
    "explore_hermite",
    "explore_shrinkage",
    "explore_wishart",
]
