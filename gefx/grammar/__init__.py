"""A .lark file becomes weighted production tables, or an error with its file and line."""

from gefx.grammar.binding import Vocabulary, bind
from gefx.grammar.loading import built_in_grammars, load_grammar
from gefx.grammar.rules import Grammar
from gefx.grammar.tables import BoundGrammar, Tables

__all__ = ["BoundGrammar", "Grammar", "Tables", "Vocabulary", "bind", "built_in_grammars", "load_grammar"]
