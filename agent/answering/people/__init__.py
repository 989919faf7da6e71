"""People, not queries: small talk, personal records and accounts of harm, handled alike for every reasoner."""
