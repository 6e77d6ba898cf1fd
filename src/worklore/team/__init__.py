"""Agents on one machine, with their memory on a team's server.

The machine keeps a mirror: a workspace of its own, whose notes are a copy of what its token may see. Hooks and capture
work on the mirror as on any workspace, so conversations stay here. What they would write is delivered to the server.
"""
