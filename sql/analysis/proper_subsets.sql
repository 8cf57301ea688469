-- The keys of every subset of an itemset but the empty and the whole, from its items' hashes.
list_transform(
    range(1, (1::BIGINT << len(hashes)) - 1),
    lambda mask: list_aggregate(
        list_filter(hashes, lambda _, place: (mask >> (place - 1)) & 1 = 1), 'bit_xor'
    )
)
