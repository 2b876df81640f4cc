"""A small shop: a cart, coupons and a receipt."""
