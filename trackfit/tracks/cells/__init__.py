"""From text, workbooks and DataFrames to a grid of cells."""
