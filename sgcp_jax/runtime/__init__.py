"""Devices and hosts, folders on disk and in buckets, and the cache."""
