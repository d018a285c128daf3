"""SynPG's parse generator (Huang and Chang 2021), which expands a template into a whole parse."""
