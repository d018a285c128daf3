"""Whether paraphrases make a classifier harder to fool (Huang et al. 2022, section 4.2)."""
