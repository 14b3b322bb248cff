"""Sound that another program writes to a pipe."""
