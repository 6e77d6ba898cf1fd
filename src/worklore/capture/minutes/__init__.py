"""Reading a meeting: who said what, and what was decided and promised. Nothing here writes."""
