"""What to tell an agent, and when. `moments.respond` answers each event of a host."""
