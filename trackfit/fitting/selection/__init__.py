"""Choose among laws."""
