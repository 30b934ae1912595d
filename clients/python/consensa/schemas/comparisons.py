"""Comparisons with a number, such as `>=7`, as `hit`, `filters` and `where` take them."""

import operator
import re

NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
COMPARISON = re.compile(rf"(<=|>=|<|>)\s*({NUMBER.pattern})")
OPERATORS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
