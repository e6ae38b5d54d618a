"""One module for each program's format, one for plain tables, and `files`, which chooses among them."""
