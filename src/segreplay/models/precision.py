"""The user's choice of arithmetic, readable without importing torch."""

import os

from segreplay.errors import ParamsError

PRECISIONS = ("auto", "float32", "bfloat16")


def asked_precision() -> str:
    """$SEGREPLAY_PRECISION. It is part of the store's keys, so that vectors of two settings never mix."""
    asked = os.environ.get("SEGREPLAY_PRECISION") or "auto"
    if asked not in PRECISIONS:
        raise ParamsError(
            f"SEGREPLAY_PRECISION is {asked!r}. Unset it, or use one of {', '.join(PRECISIONS)}."
        )
    return asked
