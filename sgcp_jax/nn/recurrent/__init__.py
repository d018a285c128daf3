"""What SCPN, CGEN and SIVAE share. Each is an LSTM decoder that reads a source, and a guide which gives the shape."""
