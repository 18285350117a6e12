import unittest

from shipping import shipping


class ShippingTest(unittest.TestCase):
    def test_small_order(self):
        self.assertEqual(shipping(20), 5)

    def test_free_from_100(self):
        self.assertEqual(shipping(100), 0)
