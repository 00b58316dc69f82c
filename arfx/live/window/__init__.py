"""The control window and the stage."""

# First, because it points the glfw package at the GLFW library that Dear ImGui is linked to.
import imgui_bundle  # noqa: F401
