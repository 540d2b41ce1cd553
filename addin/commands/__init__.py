"""The subcommands of `costgrove`."""
