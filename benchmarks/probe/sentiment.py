from transformers import pipeline

predict = pipeline("text-classification", model="distilbert/distilbert-base-uncased-finetuned-sst-2-english")
