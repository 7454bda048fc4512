"""The forms of a document. Each of these sets the blocks of `presentation.document` in its own way.

- `terminal`: plain text.
- `notebook`: a fragment of HTML, with no style sheet.
- `page`: a whole HTML file that prints well. `markup` has what it shares with `notebook`.
- `workbook`: an .xlsx file whose pays can be edited. `worksheets` lays out its sections, and `staleness`
  marks what an edit outdates.

The workbench sends the same blocks as JSON: see `web/replies.py`.
"""
