"""Trains every detector and writes its weights. Only this package needs TensorFlow."""
