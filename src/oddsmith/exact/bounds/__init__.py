"""Proven bounds for the cases that are not listed one by one, by abstract interpretation.

An endless loop is listed only so far, and the remaining cases, its **tail**, become one row of the table of
states. In that row a name holds an **abstract value**, which stands for many concrete ones. The rest of the
round is run on that row too. Each operation gives a result that covers all that could really happen, so the
final figures are exact or have bounds that are sure to hold.

- `affine_forms`: the abstract values.
- `operators`: arithmetic and comparisons on them.
- `evaluator`: expressions and statements on them.
- `pools`: the sum, least or greatest of several dice that each have a tail.
- `lazy_sums`: abstract values that also have a generating function, which is how the wins of reels are added.
- `sum_expansion`: turning such a sum back into concrete values, where they are needed.
"""
