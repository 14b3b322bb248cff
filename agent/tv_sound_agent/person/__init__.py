"""Hears whether a person speaks while a known loudspeaker plays."""
