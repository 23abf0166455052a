"""The loop of writing an application: cross-build it, put it on the board, run and debug it there."""
