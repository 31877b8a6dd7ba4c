"""Pictures of fitted models. Each function draws on `ax`, or on a new figure, and returns the axes."""

from .classes import class_regions, reliability
from .covariance import covariance_ellipses, scree
from .density import column_density, density_contours
from .forecast import forecast_fan
from .graphs import edge_heatmap, graph, precision_heatmap
from .hermite import hermite_coefficients
from .pairs import corner

__all__ = [
    "class_regions",
    "column_density",
    "corner",
    "covariance_ellipses",
    "density_contours",
    "edge_heatmap",
    "forecast_fan",
    "graph",
    "hermite_coefficients",
    "precision_heatmap",
    "reliability",
    "scree",
]
