"""What matters in a dataset, and what differs between two groups of its baskets."""
