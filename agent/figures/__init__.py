"""Read the figures in a text, and check those of a claim against its sources. All code, no models."""

from agent.figures.check import FigureCheck, check_figures
from agent.figures.figure import Figure
from agent.figures.read import figures

__all__ = ["Figure", "FigureCheck", "check_figures", "figures"]
