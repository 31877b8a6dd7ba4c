"""Decomposable graphs, and matrices known only on their edges."""

from .chordal import NotDecomposable
from .completion import PartialMatrix
from .decomposable import DecomposableGraph

__all__ = ["DecomposableGraph", "NotDecomposable", "PartialMatrix"]
