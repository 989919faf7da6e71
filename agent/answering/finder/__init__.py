"""Quote mode's clause finder: it finds the section, marks its best sentences and draws no conclusion."""
