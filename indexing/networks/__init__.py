"""Pretrained networks: download, graph building and sessions; one network a file."""

import os

# Both libraries read these on import. Annor contacts no outside host except to download weights.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
