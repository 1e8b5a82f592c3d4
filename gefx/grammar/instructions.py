"""The terminals of the tables: instructions, in postfix order, that build a formula on a stack.

Each is a row (operation, a, b), and may also draw codons from the genome.
"""

PUSH_CHANNEL = 0  # channel a; or one that is drawn, where a is -1
PUSH_CONSTANT = 1  # constants[a], as a parameter or a bound
PUSH_INDEX = 2  # a bound that is drawn
TAKE_SLICE = 3  # series, bound, bound -> series
TAKE_PART = 4  # series, fraction, fraction -> series
DRAW_WINDOW = 5  # series -> series, with a drawn width and position
REPEAT_WINDOW = 6  # series -> series, with the window that was taken last
APPLY = 7  # function a to its series and to b given parameters; its other parameters are drawn
STORE = 8  # the top of the stack becomes shared piece a
RECALL = 9  # shared piece a
USE_CONSTANT = 10  # the constant on the stack becomes a term
ADD = 11
SUBTRACT = 12
MULTIPLY = 13
QUOTIENT = 14
BLEND = 15  # left + weight * right, the weight drawn relative to their spreads

OPERATORS = {"+": ADD, "-": SUBTRACT, "*": MULTIPLY, "aq": QUOTIENT}
CODONS = 1 << 30  # a codon is below this, and is read as a fraction of it
MAX_SHARED = 16
