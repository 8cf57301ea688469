"""Mining a sample: VISTA, the certified rule, and the one-shot relaxed method."""
