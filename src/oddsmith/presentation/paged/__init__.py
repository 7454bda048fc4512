"""Paged documents."""
