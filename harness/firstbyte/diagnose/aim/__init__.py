"""Aimed inputs: sample images miss a fault that shows at one accumulator value in 100,000."""
