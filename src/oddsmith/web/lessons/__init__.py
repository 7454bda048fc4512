"""A lesson for each classic problem. Every figure and chart in them comes from the API."""

from oddsmith.web.lessons import die_stall
from oddsmith.web.lessons.lesson import Topic

TOPICS: dict[str, Topic] = {
    "die-stall": die_stall.TOPIC,
}
"""In reading order, by the name of the bundled game."""
