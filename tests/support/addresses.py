"""A small real audit of made-up yearly addresses, for tests that read its page."""

import functools

import numpy as np
import pandas as pd

import topiccheck as tc

SUBJECTS = {
    "health": "hospital doctor nurse patient medicine clinic insurance disease vaccine surgery",
    "war": "army soldier weapon battle enemy troops missile combat regiment siege",
    "farming": "wheat harvest farmer cattle orchard plough barley pasture dairy tractor",
    "thanks": "thank tonight bless applause friends guests honour proud grateful welcome",
}
# A sentence that ends one paragraph of a subject, by the year of its address.
PLANTED = {
    1983: ("health", "We will protect Social Security."),
    1990: ("war", "Al-Qaida threatens Iraq’s people."),
    1994: ("farming", "The economy grows."),
    1997: ("war", "Theft harms the army, and economy is social. Security matters."),
}
PRESIDENTS = ["Ames", "Bell", "Cole", "Dunn", "Ede", "Ford", "Gray", "Hale"]
YEARS, PARAGRAPHS = range(1980, 2004), 16


def addresses():
    """Each president gives three, and the parties take turns. Health rises as farming falls."""
    random, rows = np.random.default_rng(0), []
    for step, year in enumerate(YEARS):
        chances = np.array([1 + step / 6, 2, 5 - step / 6, 2]) / 10
        planted, sentence = PLANTED.get(year, ("", ""))
        own = random.choice(list(SUBJECTS), PARAGRAPHS, p=chances).tolist()
        own[5] = planted or own[5]
        paragraphs = [
            " ".join(
                [*random.choice(SUBJECTS[one].split(), 24), *random.choice(" ".join(SUBJECTS.values()).split(), 4)]
            )
            + "."
            for one in own
        ]
        paragraphs[5] = f"{paragraphs[5]} {sentence}".strip()
        said = {"president": PRESIDENTS[step // 3], "party": ("Whig", "Tory")[step // 3 % 2]}
        rows.append({"id": step + 1, "year": year, **said, "text": "\n\n".join(paragraphs)})
    return pd.DataFrame(rows)


@functools.cache
def audited():
    return tc.audit(
        addresses(),
        split="paragraph",
        time="year",
        by="party",
        cite="president",
        topics=4,
        runs=4,
        replications=10,
        jobs=1,
    )


def topic_of(result, subject):
    words = set(SUBJECTS[subject].split())
    return int(result.topics["words"].map(lambda own: len(words & set(own.split()))).idxmax())


def page_of(result, folder):
    result.save(folder)
    return (folder / "report.html").read_text("utf-8")
