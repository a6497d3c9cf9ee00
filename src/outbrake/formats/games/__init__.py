"""Games' own files: Assetto Corsa, Live For Speed and Godot."""
