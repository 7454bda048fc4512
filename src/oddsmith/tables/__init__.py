"""Reading tables from CSV, `.xlsx` and DataFrames, for logs of play, reel strips and prize tables.

Any table:
    pages       what every source becomes: rows of cells, each with its line
    reader      opens a file, with `text` for CSV or `workbooks` for .xlsx; `frames` reads a DataFrame
    headers     finds the header and its columns, and fits rows to its width
    cell_ranges part of a sheet, such as Reels!C:G
    words       the words that mark a row of totals
    lookups     reads a short table of keys and values whole

A log of amounts:
    row_counts  counts the different rows, and calls the rest
    amounts     numbers in any locale's style; `currencies` checks that they are in one currency
    labels      notes which rows have a label or an empty cell
    totals      uses those and the sums to tell rows of totals from rounds
"""
