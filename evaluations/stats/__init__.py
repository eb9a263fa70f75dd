"""Agreement, intervals and paired tests. Free of Django."""
