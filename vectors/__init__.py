"""The demo models, inputs and golden files, a Python package so that they install."""
