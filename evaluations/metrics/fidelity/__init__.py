"""What an output added, dropped or changed. Every finding is a hint for a person."""
