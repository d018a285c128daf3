"""A classifier of sentences or pairs, on a pretrained BERT or RoBERTa."""
