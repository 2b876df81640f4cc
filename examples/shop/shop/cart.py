"""What a customer is about to buy. Prices are in cents."""

import math

PRICES = {"coffee": 1250, "filter": 400, "mug": 900}


class Cart(object):
    def __init__(self):
        self.items = {}

    def add(self, product, quantity=1):
        if PRICES.get(product, None) is None:
            raise ValueError("we don't sell {}".format(product))
        self.items[product] = self.items.get(product, 0) + quantity

    def subtotal(self):
        return sum(PRICES[product] * quantity for product, quantity in self.items.items())
