"""Teach a segmentation model new classes from tags, replaying stand-ins for the old images."""
