"""The demo's level, horse and toys. Metres; +Z is up, and the arena lies towards -Y."""

# The `mathutils` module only becomes importable once `bpy` has been loaded.
import bpy  # noqa: F401
