"""A lab rates a study blind: invitations, assignments, rating and reports."""
