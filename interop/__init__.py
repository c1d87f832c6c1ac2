"""Runs each library's example in a venv of its own, and checks what it did."""
