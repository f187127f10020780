"""Bundled pattern sets, presets and the icon."""
