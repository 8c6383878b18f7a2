import random

from topiccheck.corpus.text import pieces


def test_a_table_that_keeps_filling_up_gives_what_plain_splitting_gives(monkeypatch):
    monkeypatch.setattr(pieces, "SLOTS", 16)
    draw, table = random.Random(1), pieces.PieceTable(lambda piece: [ord(letter) for letter in piece[1:]])
    for _ in range(200):
        text = "".join(draw.choices("abé海\ud800  \n", k=draw.randrange(60)))
        assert table.ids(text).tolist() == [ord(letter) for piece in text.split() for letter in piece[1:]]
