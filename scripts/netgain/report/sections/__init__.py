"""One module per config section, each with `section(results) -> Section`."""
