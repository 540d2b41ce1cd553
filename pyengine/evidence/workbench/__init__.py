"""The CER workbench: look at the data, compare candidate equations, and diagnose one."""
