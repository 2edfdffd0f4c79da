"""The built-in targets, a folder each. They register as any plugin does."""
