"""One PAR sheet, written two ways."""
