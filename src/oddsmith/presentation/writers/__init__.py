"""Long documents, such as a PAR sheet, written as a web page or as a workbook whose pays can be edited.

They are made of the blocks of `presentation.document` and a few more. In the order to read them:

- `contents`: the further blocks, and the sections that hold them.
- `cells`: a figure in a grid, with its number format and its spreadsheet formula.
- `page`: the HTML form.
- `workbook`: the .xlsx form. `worksheets` lays out its sections, and `staleness` marks what an edit outdates.
"""
