"""Checks `arfx live` against the real vivid and v4l2loopback drivers, in QEMU."""
