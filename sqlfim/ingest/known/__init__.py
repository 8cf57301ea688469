"""Knows files by their content, so that `load --append` and `stream` add just what is new.

- `snapshots`: a file's content at one moment, and its digests.
- `ledger`: what a dataset or a stream has taken, in `sqlfim_store.known_files`.
- `recognition`: which of a source's files are known, which have grown, and which are new.
- `differences`: which baskets a file has gained or changed since an earlier state of it.
- `superseding`: takes a basket that has changed out of a dataset.
- `overlaps`: refuses a file that was edited, and so would repeat baskets.
- `separators`: reads a file that shows no separator as the others were read.
- `format1`: the files that a dataset knew before there was a ledger.
"""
