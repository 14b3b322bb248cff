"""The detectors. Each turns a stream of seconds into the log odds that media is playing."""
