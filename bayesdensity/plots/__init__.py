"""Pictures of fitted models. Each function draws on `ax`, or on a new figure, and returns the axes."""

from .density import density_contours

__all__ = ["density_contours"]
