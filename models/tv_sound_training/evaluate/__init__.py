"""Measures every detector as it streams, on simulated homes and on labelled recordings."""
