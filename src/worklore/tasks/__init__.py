"""The task register: its rows, and finding the same task in other words."""
