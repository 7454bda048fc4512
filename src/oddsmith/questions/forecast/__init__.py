"""Many rounds, computed: the request, the figures, and the words and the chart that explain them."""
