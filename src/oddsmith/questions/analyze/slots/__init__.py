"""A slot machine in the words of its trade."""
