"""From candidates to a shelf: features, the final order and reasons."""
