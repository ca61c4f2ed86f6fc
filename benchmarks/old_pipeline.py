"""Times the question-answering pipeline of transformers 5.2. Runs in the peer's own environment.

Reads a model's name and [question, context] pairs as JSON, and prints the answers and each one's seconds.
"""

import json
import sys
import time

from transformers import pipeline

if __name__ == "__main__":
    model, pairs = json.load(sys.stdin)
    reader = pipeline("question-answering", model)
    reader(question="Who keeps bees?", context="Mira keeps bees in Oslo.")
    answers, seconds = [], []
    for question, context in pairs:
        start = time.perf_counter()
        answers.append(reader(question=question, context=context)["answer"])
        seconds.append(time.perf_counter() - start)
    print(json.dumps([answers, seconds]))
