"""What each section of a PAR sheet says."""
