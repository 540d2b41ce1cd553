"""Finding the table on a sheet: its header, and which rows are projects."""
