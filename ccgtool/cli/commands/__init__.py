"""One module for each command. They import the library inside the call, to keep help quick."""
