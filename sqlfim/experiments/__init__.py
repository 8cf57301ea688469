"""Generated data, and ways to judge a sampled answer."""
