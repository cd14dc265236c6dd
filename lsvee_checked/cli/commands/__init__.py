"""One module for each command, with a function `command`. Slow imports wait until it is called."""
