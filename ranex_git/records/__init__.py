"""Signed records: envelopes, SSH signatures and admission."""
