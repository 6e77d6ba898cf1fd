"""What is due, and having the system ask for that every 15 minutes."""
