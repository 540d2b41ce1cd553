"""How a worksheet function is declared and called. The functions are in `addin.functions`."""
