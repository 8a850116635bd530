"""Local models, through transformers. `checkpoint` and `model` import no torch; the rest load when needed."""
