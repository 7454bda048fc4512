"""The one reader of CSV and `.xlsx`. It knows nothing of games."""
