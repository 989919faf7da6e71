"""What the pages show of approved answers."""
