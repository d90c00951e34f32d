"""The order in which a rater meets the systems."""

from math import lcm


def williams(n: int) -> list[list[int]]:
    """Orders in which each of n things takes each position, and follows each other, equally often.

    An odd n needs 2n orders. The first n, and the second n, are each a Latin square.
    """
    first = [(step + 1) // 2 if step % 2 else -(step // 2) % n for step in range(n)]
    square = [[(thing + shift) % n for thing in first] for shift in range(n)]
    return square + [row[::-1] for row in square] if n % 2 else square


def order_of_systems(systems: list[str], item: int, seat: int, seats: int) -> list[str]:
    """Each item goes on through the design from where the item before it stopped.

    Whenever that would give a seat its old order again, the squares turn by one row. Otherwise someone
    who does many sections could learn the order, and a half-filled campaign would favour one system.
    """
    n, orders, turn = len(systems), williams(len(systems)), item * seats + seat
    square, row = divmod(turn % len(orders), n)
    row += turn // lcm(seats, len(orders))
    return [systems[index] for index in orders[square * n + row % n]]
