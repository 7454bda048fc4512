"""The workbench: pages in a browser, and the server that answers their questions.

The browser (`static/`) owns the text of a game and the reader's place. Each request carries the whole game,
so the server keeps nothing for a page, and can be restarted at any time.

- `server`, `app`, `endpoints`, `access`, `requests`: starting up, and who may ask what.
- `workers`, `turns`: the processes that answer, and the order in which they take questions.
- `questions`: what a page can ask about a game. `play`, `hands`, `spins` and `fairness` answer the longer
  ones, with draws from `dealer`.
- `source`, `controls`, `folder`: a game as a page holds it, the numbers in it, and the owner's files.
- `replies`, `wording`: answers as a page gets them.
- `lessons/`, `classroom`: the lessons, and what a class shares.
"""
