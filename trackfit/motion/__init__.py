"""What a track shows before any law is assumed: its noise, its clock, and where it rests, flies or is kicked."""
