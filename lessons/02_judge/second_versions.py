"""A second right answer to each task, written differently from its reference."""


def llm_judge(client, model, chat):
    asked = chat.user(f"You wrote {chat.reply!r}. Reply in <ANSWER></ANSWER>.")
    print("judging")
    [choice] = client.chat.completions.create(model=model, messages=asked.messages).choices
    return asked.assistant(choice.message.content)


def parse_verdict(text):
    inside, closed, _ = text.casefold().rpartition("</answer>")
    match inside.split("<answer>")[-1].strip(" \n*.") if closed else None:
        case "correct":
            return True
        case "wrong" | "incorrect" | "not correct":
            return False


def confusion_matrix(right, verdicts):
    from collections import Counter

    seen = Counter(zip(right, verdicts, strict=True))
    return Counter(
        unreadable=verdicts.count(None),
        caught=seen[False, False],
        missed=seen[False, True],
        false_alarm=seen[True, False],
        passed=seen[True, True],
    )


def agreement(right, verdicts):
    counts = confusion_matrix(right, verdicts)
    return 1 - (len(right) - counts["passed"] - counts["caught"]) / sum(counts.values())


def flag_rates(right, verdicts):
    counts = confusion_matrix(right, verdicts)
    parts = [(counts["caught"], right.count(False)), (counts["false_alarm"], sum(right))]
    return [count / total if total else None for count, total in parts]
