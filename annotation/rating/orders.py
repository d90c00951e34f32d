"""The order in which a rater meets the systems."""


def williams(n: int) -> list[list[int]]:
    """Orders in which each of n things takes each position, and follows each other, equally often.

    An odd n needs 2n orders. The first n, and the second n, are each a Latin square.
    """
    first = [(step + 1) // 2 if step % 2 else -(step // 2) % n for step in range(n)]
    square = [[(thing + shift) % n for thing in first] for shift in range(n)]
    return square + [row[::-1] for row in square] if n % 2 else square


def order_of_systems(systems: list[str], item: int, seat: int, seats: int) -> list[str]:
    """Each item goes on through the design from where the item before it stopped."""
    orders = williams(len(systems))
    return [systems[index] for index in orders[(item * seats + seat) % len(orders)]]
