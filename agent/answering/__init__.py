"""From a message to its answer: interpreting it, the loop, the reasoners, the check and the notes."""
