"""What to put right before launch, and the questions that every company gets."""
