"""The readers of tables, one file a format. `text.tables.read_table` chooses among them."""
