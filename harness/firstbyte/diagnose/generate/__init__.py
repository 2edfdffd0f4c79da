"""Generated networks, made to break ports. A module for each family of operators."""
