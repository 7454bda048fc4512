"""`solve --until`: the least whole value at which a figure meets a condition."""
