"""Run other people's code: workers, their limits and the sandbox."""
