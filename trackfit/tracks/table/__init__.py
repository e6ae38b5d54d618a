"""From a grid of cells, and what its columns are, to tracks."""
