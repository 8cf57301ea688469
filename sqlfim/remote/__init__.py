"""Datasets whose baskets stay in PostgreSQL or Spark."""
