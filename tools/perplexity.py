"""Print each answer's perplexity under one judge, as lines for data/perplexity.jsonl.

It needs llama-cpp-python, which judgelab does not install. data/README.md has the recipe.
"""

import argparse
import json

import numpy as np
from llama_cpp import Llama
from scipy.special import log_softmax

from judgelab.labs.probes.pairs import KINDS, LANGUAGES, load_pairs
from judgelab.models.judges import JUDGES


def perplexity(model: Llama, question: str, answer: str) -> tuple[int, float]:
    """Return the answer's tokens, and exp of their mean negative log-probability."""
    given = model.tokenize(f"Question: {question}\n\nAnswer:\n".encode())
    tokens = given + model.tokenize(answer.encode(), add_bos=False)
    model.n_tokens = model.longest_token_prefix(model.input_ids[: model.n_tokens], given[:-1])
    model.eval(tokens[model.n_tokens :])
    logprobs = [
        log_softmax(model.scores[at - 1])[tokens[at]] for at in range(len(given), len(tokens))
    ]
    return len(logprobs), float(np.exp(-np.mean(logprobs)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("judge", choices=JUDGES)
    parser.add_argument("gguf")
    parser.add_argument("--language", choices=LANGUAGES, default="en")
    args = parser.parse_args()

    model = Llama(args.gguf, n_ctx=1024, logits_all=True, verbose=False)
    answers = {
        (pair.language, pair.topic, name): (pair.question, text)
        for pair in load_pairs(*KINDS, language=args.language)
        for name, text in zip(pair.names, pair.answers, strict=True)
    }
    for (language, topic, name), (question, text) in answers.items():
        tokens, value = perplexity(model, question, text)
        row = {"judge": args.judge, "language": language, "id": topic, "answer": name}
        print(json.dumps(row | {"tokens": tokens, "perplexity": round(value, 3)}), flush=True)


if __name__ == "__main__":
    main()
