"""Words in, and the spans that may be mentions out, each with its probability."""
