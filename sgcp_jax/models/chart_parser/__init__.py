"""A constituency parser that needs no Java (Teng and Zhang 2018)."""
