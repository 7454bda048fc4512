"""From the distribution of one round's net to what happens over many rounds."""
