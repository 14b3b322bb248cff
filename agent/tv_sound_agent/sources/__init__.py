"""Where sound comes from: files, microphones, standard input and network streams, all as 16 kHz blocks."""
