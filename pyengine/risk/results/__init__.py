"""What a simulation reports: percentiles, reserves, the tornado, result tables and cautions."""
