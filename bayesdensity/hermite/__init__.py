"""The Hermite basis, and densities expanded in it."""
