"""A learner's side: checks in a notebook, working copies and progress."""
