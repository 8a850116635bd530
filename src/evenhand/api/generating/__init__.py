"""Write inputs for a system from its system prompt: `outline`, then `cases`, then `drafts`. `command` joins them."""
