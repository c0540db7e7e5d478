"""An interior-point method for primals with few shared variables and a small block a sample."""
