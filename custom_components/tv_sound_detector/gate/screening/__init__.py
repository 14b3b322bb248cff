"""The smart gate: follows each request during TV sound, and refuses those in which no person speaks."""
