"""From frames to scenes: faces, hands and the person mask."""
