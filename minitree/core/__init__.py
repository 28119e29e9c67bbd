"""The tree builder, the plain engines and their protocols. Start reading at `builder.py`."""
