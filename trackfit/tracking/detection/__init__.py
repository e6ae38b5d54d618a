"""With no click: what moves, and which of it is the subject."""
