"""The largest inputs that we take. Most keep a kernel's integer or float32 arithmetic exact."""

MAX_TOPICS = 4096  # a sparse entry has 12 bits for its topic
MAX_DOCUMENT_TOKENS = 2**20 - 1  # and 20 bits for its count
MAX_DOCUMENT_CHARACTERS = 2**25  # a longer text would have too many tokens
MAX_PACKING, LARGE_MEMBER = 100, 2**26  # an archive is refused if it unpacks beyond this ratio and this size
MAX_NESTING = 50  # lists or objects within one another
MAX_TOKENS = 1_000_000_000  # positions in a sparse table are 32-bit
MAX_VOCABULARY = 2_000_000
MAX_PERIODS = 10_000  # periods of --time, or groups of one --by
MAX_RUNS = 256
MAX_ITERATIONS = 1_000_000
MAX_REPLICATIONS = 100_000
