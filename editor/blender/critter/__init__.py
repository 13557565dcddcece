"""A body with no items and no clips. Metres; +X is its left, -Y front, +Z up."""

# The `mathutils` module only becomes importable once `bpy` has been loaded.
import bpy  # noqa: F401
