"""A run from its question to its stored result, whatever its method and wherever its baskets."""
