"""Each method that can be published live, as formulas. `table` lists them."""
