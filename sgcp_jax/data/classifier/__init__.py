"""What a classifier of sentence pairs reads: labelled pairs, their tokens, and a pretrained encoder."""
