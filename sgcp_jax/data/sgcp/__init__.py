"""What SGCP reads, made from sentences and trees."""
