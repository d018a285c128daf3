"""English grammar on top of a parse: phrases, nouns, verbs and clauses. Words keep their case."""
