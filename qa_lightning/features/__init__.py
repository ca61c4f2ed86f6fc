"""Examples to arrays: tokens, word vectors, windows, batches, and the cache that holds them."""
