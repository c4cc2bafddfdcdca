"""One module or package for each command, holding the public function of its name."""
