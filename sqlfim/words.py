"""Figures in words, for summaries."""


def plural(count: int, noun: str) -> str:
    """`1 basket`, `1,200 baskets`, `2 batches`."""
    ending = "" if count == 1 else "es" if noun.endswith("ch") else "s"
    return f"{count:,} {noun}{ending}"


def percent(share: float, digits: int = 10) -> str:
    return f"{share * 100:.{digits}g}%"
