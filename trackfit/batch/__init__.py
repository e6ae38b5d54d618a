"""Many inputs at once: a result folder for each, on all cores or on a cluster, and a summary that compares them."""
