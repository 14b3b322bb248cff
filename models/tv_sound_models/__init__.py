"""The bundled weights, each beside its manifest."""
