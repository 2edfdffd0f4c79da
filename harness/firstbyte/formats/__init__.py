"""Models, inputs, golden folders and the configuration, to and from files."""
