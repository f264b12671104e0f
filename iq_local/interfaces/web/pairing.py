"""Where the web app and the side panel lie, and the origin that Chrome gives the panel."""

import base64
import hashlib
import json
from pathlib import Path

APP = Path(__file__).parent / "app"
EXTENSION = Path(__file__).parent / "extension"
PORT = 8417


def extension_origin() -> str:
    """Chrome spells the hash of the manifest's public key in the letters a to p."""
    key = base64.b64decode(json.loads((EXTENSION / "manifest.json").read_bytes())["key"])
    letters = str.maketrans("0123456789abcdef", "abcdefghijklmnop")
    return f"chrome-extension://{hashlib.sha256(key).hexdigest()[:32].translate(letters)}"
