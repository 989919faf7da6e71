"""Train the models that find a clause: the made-up data, the examples mined from it, and the training."""
