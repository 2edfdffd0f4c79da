"""Bases for targets written in other languages. The built-in targets use these same ones."""
