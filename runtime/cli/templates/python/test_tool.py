from mpp_sdk import call
from tool import count


def test_counts_words() -> None:
    assert call(count, {"text": "high and low"}) == {"words": 3}
