"""SCPN (Iyyer et al. 2018): an LSTM that attends to the source and to a linearised parse, and can copy."""
