"""Comparing selectors over seeds, as DVC experiments."""
