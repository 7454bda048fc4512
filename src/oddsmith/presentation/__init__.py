"""How answers reach people: numbers as text, documents, JSON and charts. Nothing here computes a figure.

In the order to read them:

- `records`: `Record`, the base of every result, with a note for each figure that is missing.
- `kinds`, `bounds`: which figures are chances, and when one is known too roughly to be given.
- `estimates`: figures computed in floats, turned into the fields of a record.
- `rows`: a distribution as a sequence of records.
- `json_form`: figures as JSON, and JSON as the rows of a CSV file.
- `numbers`, `numerals`: every format in which a figure is written, and a written number in its parts.
- `document`: the document model (prose, grids and charts). `cells` adds figures that a workbook can compute.
- `writers/`: a document as text, notebook HTML, a page or a workbook.
- `answers`: `Result`, the base of what each command returns. `choices` is what it says of a game's choices.
- `charts/`: a chart as plain data, drawn by matplotlib or plotly.
"""
