"""Small voice devices that speak the real protocols to Home Assistant."""
