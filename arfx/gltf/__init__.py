"""glTF and VRM files to arrays."""
