"""What the commands have in common: groups of options, progress and output."""
