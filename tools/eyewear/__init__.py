"""Models the built-in spectacle frames. Run `python -m tools.eyewear`.

Lengths are millimetres, with head space's axes. The origin is on the back of the bridge, level
with the pupils. Parts are made for the wearer's left side and mirrored.
"""
