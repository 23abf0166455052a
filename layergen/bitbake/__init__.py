"""BitBake's language: its statements, overrides, quoting, variables and recipes."""
