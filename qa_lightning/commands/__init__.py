"""One module per verb of the `qa` command, each with a `main(args)`."""
