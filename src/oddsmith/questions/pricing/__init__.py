"""Setting the odds: fair prices, safe odds, and pay tables that meet a target."""
