"""Cell values and the tables that hold them: parsing numbers, dates and ratings."""
