from dataclasses import dataclass
from typing import Annotated

from mpp_sdk import ToolError, tool


# A model reads the annotations on the fields, and the docstring of the tool.
@dataclass
class Input:
    text: Annotated[str, "The text to count the words of."]


@dataclass
class Output:
    words: Annotated[int, "How many words it has."]


@tool("read-only")
def count(given: Input) -> Output:
    """Counts the words in a text."""
    words = len(given.text.split())
    if not words:
        raise ToolError("invalid_input", "the text has no words")
    return Output(words)
