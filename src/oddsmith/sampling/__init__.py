"""The sampler: playing a checked game, draw by draw."""
