"""Captioners: a photo in, a sentence out."""
