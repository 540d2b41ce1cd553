"""The worksheet functions. One declared in any module here appears in Excel, Calc and the docs."""
