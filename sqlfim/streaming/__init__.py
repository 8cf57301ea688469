"""Streams: windows over arriving baskets, whose frequent itemsets are kept up to date.

- `writer` takes each of a source's baskets once (`arrivals`, `files`, `bookmarks`, `amending`).
- `engine` commits them in batches (`clock`, `labels`, `events`).
- A `window` gives a verdict on the `tracked` itemsets after each batch. Its three kinds are
  `exact`, `cbsw` and `adaptive`, and each declares the `state` that it stores.
- `history` answers questions about the past.

A basket's *tick* is its place on the stream's axis: its time in microseconds where the window is a
duration, and otherwise its number, from 1. The *clock* is the tick at which the window ends.
"""
