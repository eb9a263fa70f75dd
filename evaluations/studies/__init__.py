"""Many texts through the same systems: filling, running and summing up a study."""
