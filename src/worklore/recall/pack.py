"""The one packer: it fits what is offered, best first, into a number of bytes."""

from collections.abc import Iterable
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")


class Offer(NamedTuple, Generic[T]):
    item: T
    text: str
    heading: str = ""  # shared by several offers, and paid for once


class Packed(NamedTuple, Generic[T]):
    taken: list[Offer[T]]  # in the order of the offers
    left: list[Offer[T]]

    def by_heading(self) -> dict[str, list[Offer[T]]]:
        groups: dict[str, list[Offer[T]]] = {}
        for offer in self.taken:
            groups.setdefault(offer.heading, []).append(offer)
        return groups


def cost(text: str) -> int:
    """With the line end or the space that follows it."""
    if not text:
        return 0
    return len(text.encode("utf-8", "replace")) + 1


def pack(offers: Iterable[Offer[T]], size: int, *, gaps: bool = True) -> Packed[T]:
    """With `gaps`, what does not fit is passed over for something shorter. Without, it ends the packing."""
    packed: Packed[T] = Packed([], [])
    headings = set()
    for offer in offers:
        needed = cost(offer.text)
        if offer.heading not in headings:
            needed += cost(offer.heading)
        if needed <= size and (gaps or not packed.left):
            size -= needed
            headings.add(offer.heading)
            packed.taken.append(offer)
        else:
            packed.left.append(offer)
    return packed
