"""Read the figures in a text: amounts, lengths of time, dates and clock times."""

from agent.language.figures.figure import Figure
from agent.language.figures.read import figures
