"""A folder for each way that a port is reached. The built-in targets use these same ones."""
