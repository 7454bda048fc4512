"""One plain description of a chart, drawn two ways. Nothing here knows about games."""
