"""The questions that users ask, and typed results that describe their own tables."""
