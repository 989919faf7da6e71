"""Check the figures of a claim against its sources. All code, no models."""

from agent.checking.figures.check import FigureCheck, Setting, check_figures

__all__ = ["FigureCheck", "Setting", "check_figures"]
