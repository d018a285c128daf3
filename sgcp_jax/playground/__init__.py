"""A Gradio page for trying the paraphraser. It listens on loopback, and neither it nor the page calls out."""
