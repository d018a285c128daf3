"""Stanford CoreNLP, as a child process or through a running server."""
