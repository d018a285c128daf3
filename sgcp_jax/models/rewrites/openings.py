"""The words with which people open a request, as patterns over lower-case tokens."""

import re

POLITELY = r"(?:please )?(?:(?:can|could|would|will) you (?:please )?)?"
WANTING = r"i (?:want|need|would like|'d like)"

ASKING = re.compile(
    rf"{POLITELY}(?:tell me|let me know|find out|look up|explain(?: to me)?|remind me(?= wh| how))"
    rf"|do you know|{WANTING} to (?:know|find out)|i wonder|i (?:am|'m|was) wondering"
)
