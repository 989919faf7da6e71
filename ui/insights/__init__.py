"""The tabs of the Insights page, and what they share."""
