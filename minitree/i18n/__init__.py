"""The translation of messages, and each language's catalog."""
