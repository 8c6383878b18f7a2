"""Many runs: scheduling, alignment and consensus."""
