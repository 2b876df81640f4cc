"""Adds up what the customer pays."""

from shop import seasonal
from shop.coupons import discount_for

SHIPPING = 490
FREE_SHIPPING_FROM = 3000


def shipping(subtotal):
    if FREE_SHIPPING_FROM <= subtotal:
        return 0
    else:
        return SHIPPING


def total(cart, code=None):
    subtotal = cart.subtotal()
    return subtotal - discount_for(code, subtotal) + shipping(subtotal)
