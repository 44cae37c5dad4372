"""The cached mock LLM: it replays what real models replied, and never invents a reply."""
