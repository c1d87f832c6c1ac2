"""The `cogzoo` command: it parses arguments, calls the package, and prints."""
