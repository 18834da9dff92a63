"""Who the user is to a web service. It comes from the environment, since parameters are committed."""

import os
import re

from segreplay.errors import SourceError
from segreplay.params.source import SourceParams


def flickr_key() -> str:
    key = os.environ.get("FLICKR_API_KEY", "").strip()
    if not key:
        raise SourceError(
            "FLICKR_API_KEY is not set. Export your Flickr API key under that name, or use the "
            "wikimedia source, which needs no key."
        )
    return key


def user_agent(source: SourceParams) -> str:
    contact = os.environ.get("SEGREPLAY_CONTACT", "").strip()
    if not contact and source.name != "wikimedia":
        return "segreplay-bot/0.1"
    if not re.fullmatch(r"[!-~]+@[!-~]+|https?://[!-~]+", contact):
        raise SourceError(
            f"SEGREPLAY_CONTACT is {'not a plain e-mail address or URL' if contact else 'not set'}. "
            f"The {source.name} source sends it in the User-Agent so that the service can reach you. "
            "Set it to your own: export SEGREPLAY_CONTACT=you@example.org"
        )
    return f"segreplay-bot/0.1 ({contact})"
