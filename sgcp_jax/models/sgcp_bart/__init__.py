"""SGCP's tree encoder, leaf queue and gate on a pretrained BART."""
