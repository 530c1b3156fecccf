"""How long each feature makes a user wait, in the page, on the command line and in Python."""
