import unittest

from shop.cart import Cart
from shop.checkout import total
from shop.receipt import receipt


def cart_of(**quantities):
    cart = Cart()
    for product, quantity in quantities.items():
        cart.add(product, quantity)
    return cart


class ShopTest(unittest.TestCase):
    def test_unknown_product(self):
        with self.assertRaisesRegex(ValueError, "we don't sell tea"):
            cart_of(tea=1)

    def test_small_order_pays_shipping(self):
        self.assertEqual(total(cart_of(mug=1)), 1390)

    def test_welcome_coupon(self):
        self.assertEqual(total(cart_of(coffee=4), "WELCOME"), 4500)

    def test_winter_coupon(self):
        self.assertEqual(total(cart_of(coffee=4), "WINTER20"), 4000)

    def test_receipt(self):
        self.assertEqual(receipt(cart_of(filter=2)), "Thank you!\n2 x filter: 8.00 EUR\nTotal: 12.90 EUR")
