"""Dollworks' art, modelled in code. Metres; +X is the doll's left, -Y front, +Z up."""

# The `mathutils` module only becomes importable once `bpy` has been loaded.
import bpy  # noqa: F401
