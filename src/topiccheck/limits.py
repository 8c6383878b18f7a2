"""The largest inputs that we take. Each keeps a kernel's integer or float32 arithmetic exact."""

MAX_TOPICS = 4096  # a sparse entry has 12 bits for its topic
MAX_DOCUMENT_TOKENS = 2**20 - 1  # and 20 bits for its count
MAX_TOKENS = 1_000_000_000  # positions in a sparse table are 32-bit
MAX_VOCABULARY = 2_000_000
MAX_PERIODS = 10_000  # periods of --time, or groups of one --by
MAX_RUNS = 256
MAX_ITERATIONS = 1_000_000
MAX_REPLICATIONS = 100_000
