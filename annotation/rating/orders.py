"""The order in which a rater meets the systems."""

from math import lcm


def williams(n: int) -> list[list[int]]:
    """Orders in which each of n things takes each position, and follows each other, equally often.

    An odd n needs 2n orders. The first n, and the second n, are each a Latin square.
    """
    # 0, 1, n - 1, 2, n - 2, ...
    first_row = []
    for step in range(n):
        if step % 2:
            first_row.append((step + 1) // 2)
        else:
            first_row.append(-(step // 2) % n)

    square = []
    for shift in range(n):
        square.append([(thing + shift) % n for thing in first_row])
    if n % 2 == 0:
        return square
    mirrored = [row[::-1] for row in square]
    return square + mirrored


def order_of_systems(systems: list[str], item: int, seat: int, seats: int) -> list[str]:
    """The systems in the order for this `seat` (of `seats`) on the item at position `item`.

    Each item goes on through the Williams design from where the item before it stopped.
    Whenever that would give a seat its old order again, the squares turn by one row. Otherwise someone
    who does many sections could learn the order, and a half-filled campaign would favour one system.
    """
    n = len(systems)
    orders = williams(n)
    turn = item * seats + seat
    square, row = divmod(turn % len(orders), n)
    row += turn // lcm(seats, len(orders))
    return [systems[index] for index in orders[square * n + row % n]]
