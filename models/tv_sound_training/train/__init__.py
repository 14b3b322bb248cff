"""Trains every detector and writes its weights. Only this package needs TensorFlow."""

import os

# TensorFlow leaves oneDNN off on some processors, where it trains the encoder a quarter faster.
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
