"""From tracks to a force law."""
