"""The parts from which `gefx.export` builds a module."""
