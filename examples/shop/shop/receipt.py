"""Prints an order."""

from shop.cart import PRICES
from shop.checkout import total


def euros(cents):
    return "{}.{:02} EUR".format(cents // 100, cents % 100)


def receipt(cart, code=None):
    lines = [f"{count} x {product}: {euros(count * PRICES[product])}" for product, count in cart.items.items()]
    return "\n".join([f"Thank you!", *lines, "Total: " + euros(total(cart, code))])
