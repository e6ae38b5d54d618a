"""Which match is the object, frame by frame, and which point of it is its position."""
