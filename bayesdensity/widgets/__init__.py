"""Live pictures for notebooks. Each works with no argument, or on your own table or model."""

from .density import explore_density

__all__ = ["explore_density"]
