"""Where sound comes from, always as 16 kHz blocks.

`files`, `devices` and `streams` are the kinds of input. `pipes` reads standard input, and the programs that record.
"""
