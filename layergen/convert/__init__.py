"""Ways into and out of a manifest."""
