"""This season's coupons."""

from shop.coupons import coupon


@coupon("WINTER20")
def winter(subtotal):
    return subtotal // 5
