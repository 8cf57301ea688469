"""Streams: sliding windows, CBSW and the adaptive window."""
