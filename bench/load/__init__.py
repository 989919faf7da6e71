"""Fifty signed-in people over Streamlit's WebSocket and two in Chromium, with a model that takes 1 s a call."""

from bench.load.cases import measure

__all__ = ["measure"]
