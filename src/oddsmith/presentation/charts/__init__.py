"""Charts: one description as plain data, drawn by matplotlib or by plotly. Nothing here knows about games.

In the order to read them:

- `description`: what a chart shows, as panels, axes and marks. `palette` goes with it.
- `chart`: the public `Chart`, which saves and shows a description.
- `layout`: the sizes, colours and legend of a panel, which both renderers share. It uses `scales` (ranges and
  ticks), `text_fit` (wrapping and shortening) and `fields` (the geometry of heatmaps and surfaces).
- `labels`: the texts on bars and in cells.
- `pictures`: the renderer for PNG, SVG and PDF.
- `pages`: the renderer for interactive HTML and the workbench, with each mark's part in `traces`.
"""
