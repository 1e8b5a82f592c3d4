"""The built-in primitives, views, fitness functions and classifiers."""
