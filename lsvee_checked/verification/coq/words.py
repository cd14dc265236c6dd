"""Counts, as the items of a replay say them."""


def many(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'s' * (n != 1)}"
