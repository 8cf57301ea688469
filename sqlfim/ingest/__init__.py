"""Sources into baskets."""
