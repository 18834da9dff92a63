"""Typed, frozen views of the sections of params.yaml."""
