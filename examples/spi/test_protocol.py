import firstbyte


def test_tiny_keeps_to_the_protocol():
    firstbyte.conform("tiny", sequences=30)
