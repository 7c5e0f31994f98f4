import random

import pytest

PIECES = [
    *"aaeeoonsyKEZ0179      ....,,?!:;''\"\"’‘ʼ“”«»()[]-/@…\n\n\r\t",
    *"ọẹéÈṣɛεέƴßİǃሰሠሀሐ።፡፡፧؟بّـَߊ߫ⵣ𞤢𠀀𠀁한≠😀•",
    *"\u0300\u0301\u0323\u0329\u0338\u0344\u0345\u0f73\u1161\u11a8\u1100\u212b\u037e\u1fef",
    *"\0\xa0\xad\u200b\u2000\u2028\u2029\x85\ufe0f\ue2a1\U000f0001\U000e0041\ufa6c",
    *["Dr.", "ዓ.ም.", "uThabo", "www.", "\r\n", "a long run of plain words", "::", "[1]"],
]


@pytest.fixture(scope="session")
def awkward_texts():
    """Seeded strings of everything that the kernels treat specially."""
    choose = random.Random(3)
    return ["".join(choose.choices(PIECES, k=choose.randrange(40))) for _ in range(6000)]
