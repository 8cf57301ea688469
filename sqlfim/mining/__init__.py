"""The one miner. Nothing else in sqlfim counts supports. docs/design.md explains it.

To call it:       miner, counter, few, values, condensed, labels
The level loop:   walk, which begins with items, and hands levels between these three:
  what to keep    search (frequent, wary, top_k, maximal), with its tree, and apart
  which kernel    planner
  how to count    kernel (heads; pairs, with blocks and cells; bitmaps, with chunks, transposing
                  and narrowing)
Behind values:    trie, occurrences
Tools:            arrays, index, keys
A run's baskets:  selection, and the modules that it imports
"""
