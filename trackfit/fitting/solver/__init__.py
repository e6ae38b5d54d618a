"""Fit one law to one set of samples."""
