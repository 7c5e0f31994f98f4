"""The parts of article extraction. `formats.html` is the way in."""
