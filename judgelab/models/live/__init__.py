"""Call live models: nothing is paid for twice, and nothing runs past its limits."""
