"""Run cases on a function, and turn what happened into marks and feedback."""
