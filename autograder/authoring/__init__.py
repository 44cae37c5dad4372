"""`autograder pack`: start, build and verify a pack of lessons."""
