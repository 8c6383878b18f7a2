"""The judgements as the checks see them."""

from dataclasses import dataclass, field

from topiccheck.judgements.coding import Coding
from topiccheck.judgements.reader import ModelCodes, Suggestion
from topiccheck.judgements.spellings import NONE, subject_key


@dataclass(frozen=True)
class Judgements:
    names: list[str] = field(default_factory=list)  # [topic], or empty if no topic has one
    themes: dict[str, list[int]] = field(default_factory=dict)  # each theme's topics
    set_aside: list[int] = field(default_factory=list)
    coding: Coding = field(default_factory=Coding)
    model_codes: ModelCodes = field(default_factory=ModelCodes)  # a language model's, which are no part of the coding
    suggestions: dict[int, Suggestion] = field(default_factory=dict)  # [topic]

    @property
    def subjects(self) -> dict[str, str]:
        """The subjects to offer a coder, with any definitions: the codebook, and the names of topics and themes.

        They come in order of name, which tells a coder nothing about the model.
        """
        definitions, retired = self.coding.definitions, set(map(subject_key, self.coding.retired))
        names = [name for name in (*self.names, *self.themes) if subject_key(name) not in retired]
        spelling = {subject_key(name): name for name in (*names, *definitions)}
        return {spelling[key]: definitions.get(spelling[key], "") for key in sorted(spelling.keys() - {"", NONE})}
