"""Reading workbooks and text files into sheets of raw cells."""
