"""What an object looks like, and where a frame shows that."""
