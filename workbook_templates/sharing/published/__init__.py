"""A model as ordinary formulas: in a workbook that needs no add-in, or as one line of text."""
