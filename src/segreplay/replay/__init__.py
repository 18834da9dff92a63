"""What is remembered of old images, and how stand-ins are selected with it."""
