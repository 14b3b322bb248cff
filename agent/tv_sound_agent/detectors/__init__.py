"""The detectors. Each turns a stream of seconds into the log odds (the logit) that media is playing.

The model card, `models/README.md`, names the thesis and the paper that some of them follow, and explains the terms.
Most of the default detector's tuned numbers were chosen on simulated validation homes and on real recordings.
"""
