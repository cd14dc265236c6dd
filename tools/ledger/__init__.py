"""`make ledger`: write the page that lists each claim with its evidence."""
