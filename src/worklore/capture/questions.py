"""The questions that capture asks, of a model or of the live agent."""

from worklore.parts import OURS

QUESTIONS = {
    "progress": "What was completed?",
    "action": "What are the next actions?",
    "blocker": "What is blocked?",
    "idea": "What new ideas came up?",
    "recurring": "Was a recurring process set up?",
    "metric": "What numbers should we track?",
    "preference": "Did the user correct something or state a preference?",
    "decision": "What was decided, and why?",
    "risk": "What could go wrong?",
    "fact": "What else will matter later?",
    "rule": "What mistake should not be repeated?",
}


def for_the_agent(asked_by_user: bool) -> str:
    if asked_by_user:
        opening = "Store what the user asks you to save, and whatever else of this conversation memory lacks,"
    else:
        opening = "Your context will be compacted soon. Store whatever of this conversation memory lacks,"
    questions = " ".join(f"{question} ({kind})" for kind, question in QUESTIONS.items())
    return (
        f"{OURS} {opening} in one memo_store call with `entries`. Answer only the questions that have an answer, "
        f"each with its kind: {questions} Close finished or outdated entries with memo_update. Then carry on."
    )
