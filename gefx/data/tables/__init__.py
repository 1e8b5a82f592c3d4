"""From a table, whatever its file format, to series: which column is what, wide and long."""
