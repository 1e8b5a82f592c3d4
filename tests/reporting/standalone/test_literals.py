import ast
import runpy

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from gefx.reporting.standalone.literals import docstring, literal, unpack, wrapped

KINDS = st.sampled_from(["f8", "f4", "i2", "u1", "i8", "?"])


@given(values=arrays.arrays(KINDS, arrays.array_shapes(min_dims=0, max_dims=2, min_side=0, max_side=25)))
def test_an_array_comes_back_exactly(values, tmp_path_factory):
    path = tmp_path_factory.getbasetemp() / "literal.py"
    path.write_text(wrapped("value = ", literal(values)))
    back = runpy.run_path(str(path), {"np": np, "unpack": unpack})["value"]
    np.testing.assert_array_equal(back, values, strict=True)


@given(st.text(st.sampled_from("a \"'\\\n\r\0\N{LINE SEPARATOR}"), max_size=300))
def test_any_text_is_one_docstring(text):
    (statement,) = ast.parse(docstring(text)).body
    assert "".join(statement.value.value.split()) == "".join(text.split())
