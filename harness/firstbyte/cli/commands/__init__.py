"""A module for each command, with `add_options` and `run`. Its docstring is the help text.

Every module is imported at each start, so one that needs a heavy library imports it in `run`.
"""
