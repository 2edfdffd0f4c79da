"""The C firmware, a Python package only so that it installs with the rest."""
