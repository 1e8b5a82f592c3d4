"""One module per file format. Each gives `Recordings`, or a `Table` for `gefx.data.tables`."""
