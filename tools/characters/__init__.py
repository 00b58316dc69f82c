"""Models the built-in avatars. Lengths are centimetres in head space until they are exported."""
