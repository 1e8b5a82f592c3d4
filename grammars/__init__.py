"""The built-in grammars, as .lark files."""
