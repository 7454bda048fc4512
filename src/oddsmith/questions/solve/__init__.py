"""`solve`: the value that gives an edge, or that meets a condition."""
