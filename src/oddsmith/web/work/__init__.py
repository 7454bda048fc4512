"""What the workers do for the pages. Nothing here knows of NiceGUI."""
