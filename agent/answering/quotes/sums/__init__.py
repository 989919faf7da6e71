"""Work out the asker's own figure, or hold it against a limit. A wrong figure is worse than none."""
