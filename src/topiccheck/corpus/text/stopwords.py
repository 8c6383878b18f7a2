"""The words that say nothing of a subject."""

from topiccheck.corpus.columns import listing
from topiccheck.corpus.read.lists import read_items
from topiccheck.errors import InputError
from topiccheck.options import Options

# Function words only. Words that are also subjects, such as state, act, bill and member, are left to the model.
_ENGLISH = """
a an the this that these those each every either neither some any no none all both few many much more most less least
several such other others another same own enough
i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his himself she her hers herself
it its itself they them their theirs themselves one ones thou thee thy thine ye
who whom whose which what whoever whatever whichever whatsoever when whenever where wherever why how whence
anybody anyone anything everybody everyone everything nobody nothing somebody someone something
about above across after against along amid among amongst around as at before behind below beneath beside besides
between beyond by despite down during except for from in inside into of off on onto out outside over per since through
throughout till to toward towards under unless until unto up upon via with within without
and or nor but so yet if then than because although though while whilst whereas whether lest else
am is are was were be been being have has had having hath do does did doing done doth
can cannot could may might must shall should will would ought
not never ever always often sometimes again already also almost even just only quite rather very too still now once
here there thus hence therefore however moreover nevertheless otherwise indeed perhaps merely well far further yes
hereby herein hereof hereafter heretofore herewith hitherto thereby therein thereof thereon thereto thereafter
whereby wherein whereof etc viz mr mrs
i'm i've i'd i'll we're we've we'd we'll you're you've you'd you'll he'd he'll she'd she'll it'll they're they've they'd
they'll isn't aren't wasn't weren't hasn't haven't hadn't don't doesn't didn't can't couldn't won't wouldn't shan't
shouldn't mustn't ain't
"""


def language_code(options: Options) -> str:
    """en for EN, en-GB and en_US."""
    return (options.language or "en").strip().lower().replace("_", "-").split("-")[0]


def stop_words(options: Options) -> list[str]:
    """The user's list if there is one, else the language's."""
    given = options.stopwords
    if given is False or (given is not None and str(given).strip().lower() == "none"):
        return []
    if given is not None:
        return [word for item in read_items(given, options.encoding, "--stopwords") for word in item.split()]
    if language_code(options) == "en":
        return _ENGLISH.split()
    import stopwordsiso

    if not stopwordsiso.has_lang(language_code(options)):
        raise InputError(
            f'There are no stop words for --language "{(options.language or "en")}". Use one of these codes: '
            f"{listing(sorted(stopwordsiso.langs()), 100)}. Or give your own with --stopwords."
        )
    return sorted(stopwordsiso.stopwords(language_code(options)))
