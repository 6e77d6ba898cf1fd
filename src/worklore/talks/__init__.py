"""Stored conversations. They are redacted, and stay on the machine where they were held."""
