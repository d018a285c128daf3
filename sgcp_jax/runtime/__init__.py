"""Devices, and folders on disk."""
