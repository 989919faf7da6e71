"""What HR should fix next, worked out from the saved runs and today's documents."""
