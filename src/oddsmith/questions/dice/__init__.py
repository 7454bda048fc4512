"""`dice`: the exact figures of dice notation, such as `4d6kh3`.

`method.py` is all there is. The results, text, charts and answer are those of `analyze`.
"""
