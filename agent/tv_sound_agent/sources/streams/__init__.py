"""Cameras and other network streams, through ffmpeg."""
