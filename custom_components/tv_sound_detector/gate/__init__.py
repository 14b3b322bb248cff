"""The voice gate: `muting` turns a satellite's wake word off, and `screening` judges each of its requests.

The gate is *closed* while it blocks the TV's wake words. A `DetectorGate` holds one detector's mode, and a
`SatelliteGate` acts on one satellite for all its detectors. A *control* is an entity that can stop a wake word, and the
gate *holds* it from its first change until the user's value is back. Entities are named by `entity_refs.reference_to`.
"""
