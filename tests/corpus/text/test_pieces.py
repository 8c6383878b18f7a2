import random
from itertools import pairwise

from topiccheck.corpus.text import pieces


def test_a_table_that_keeps_filling_up_gives_what_plain_splitting_gives(monkeypatch):
    monkeypatch.setattr(pieces, "SLOTS", 16)
    draw, table = random.Random(1), pieces.PieceTable(lambda piece: [ord(letter) for letter in piece[1:]])
    for _ in range(200):
        texts = ["".join(draw.choices("abé海\ud800  \n", k=draw.randrange(60))) for _ in range(draw.randrange(4))]
        found = table.ids(texts)
        assert [found.words[start:end].tolist() for start, end in pairwise(found.starts)] == [
            [ord(letter) for piece in text.split() for letter in piece[1:]] for text in texts
        ]
