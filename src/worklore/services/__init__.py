"""Clients of outside services. Their addresses and tokens come from this machine, never from a workspace."""
