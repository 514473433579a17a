"""The default method: SigLIP 2 embeddings, a prior from each word's text, and the nearest labelled photos."""
