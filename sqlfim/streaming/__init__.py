"""Streams: windows over arriving baskets, whose frequent itemsets are kept up to date.

`feeding` cuts a source into batches, `engine` commits them, and a `Window` of one of three kinds
(`exact`, `cbsw`, `adaptive`) gives its verdict on each.
"""
