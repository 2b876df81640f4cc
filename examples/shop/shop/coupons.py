"""Coupons register themselves under their code."""

_COUPONS = {}


def coupon(code):
    def register(discount):
        _COUPONS[code] = discount
        return discount

    return register


def discount_for(code, subtotal):
    if code in _COUPONS:
        return _COUPONS[code](subtotal)
    else:
        return 0


@coupon("WELCOME")
def welcome(subtotal):
    return min(500, subtotal)
