"""The workbench: pages in a browser, and the server that answers their questions.

The browser (`static/`) owns the text of a game and the reader's place. Each request carries the whole game,
so the server keeps nothing for a page, and can be restarted at any time.
"""
