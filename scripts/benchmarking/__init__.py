"""Times the agent through its own command, beside a plain YAMNet pass. Linux only."""
