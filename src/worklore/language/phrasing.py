"""How something is said: as narration, as an explanation, as a correction.

These cues are for English; `multilingual.py` has the few for other languages.
"""

import re
from typing import NamedTuple

from worklore.common.text import word_set
from worklore.language import multilingual
from worklore.language.sentences import sentences
from worklore.language.small_words import STOP_WORDS
from worklore.language.stemming import content


class EnglishCue(NamedTuple):
    pattern: str
    example: str  # a test runs each

    def is_in(self, text: str) -> bool:
        return re.search(self.pattern, text.replace("’", "'")) is not None

    def opens(self, text: str) -> bool:
        return re.match(self.pattern, text.replace("’", "'")) is not None


NARRATION = EnglishCue(
    r"(?i)(?:^|[.!—:,] )(?:(?:now|next|first|also|then|ok(?:ay)?|good|great|perfect),? )*"
    r"(?:let me|let's|i'll|i will|i need to|now i|now (?:update|add|run|fix|create|check))\b"
    r"[^.!?]*(?:\.\w[^.!?]*)*[.:!]?",
    "Now let me run the tests.",
)
EXPLAINS = EnglishCue(
    r"(?i)\b(?:because|since|root cause|the (?:issue|problem|bug|fix|reason|cause|error|solution)|fix(?:ed)?:|instead|"
    r"rather than|so that|caused?|doesn't|isn't|wasn't|can't|cannot|requires?|turns out|due to|only)\b",
    "It failed because the port was taken",
)
CORRECTS = EnglishCue(
    r"(?i)\b(?:do(?:es)?n'?t|didn'?t|never|always|only|instead|should(?:n'?t)?|not|no|prefer|want|keep|rather|must|"
    r"actually|make sure|let'?s|stop|careful|remember|need to)\b",
    "Don't touch the lock file",
)
CHANGE = EnglishCue(
    r"(?i)\b(?:no longer|any ?more|from now on|going forward|instead of|switch(?:ed|ing)? (?:\w+ ){0,4}(?:from|to)|"
    r"(?:moved|migrated|changed|renamed|raised|lowered|postponed) (?:\S+ ){0,5}(?:from|to)|replaced|(?:is|are|uses?) now|"
    r"now (?:uses?|lives?|runs?|is|are)|correction|scratch that)\b",
    "We no longer bake on Sundays",
)
FILLER = EnglishCue(
    r"(?:^|(?<=[.!] ))(?:(?:Perfect|Great|Excellent|Good|Done|Okay|OK|Sure|Got it|I see|Found it)[.!](?: |$)|"
    r"No response requested\.|(?:Here's|Here is|Let me provide) a (?:quick |brief )?summary[^.:!?\n]{0,40}:|"
    r"(?:(?:Now|First|Next),? )?[Ll]et(?: me|'s) (?:also |first |now )?(?:check|look|read|see|verify|examine|run|test)\b"
    r"[^.!?\n]*(?:\.\w[^.!?\n]*)*[.:]?(?: |$))",
    "Perfect! The oven is warm.",
)
ROUTINE = EnglishCue(
    r"(?i)^\W*(?:(?:done|changes?|all|everything|and|is|are|was|been|has|have|now|successfully)\W+)*(?:committed|pushed)\b.{0,90}$|"
    r"^\W*(?:(?:all|both|the|\d+|new|existing|unit|and|,) ?)*(?:\w+ ){0,2}(?:tests?|checks?|build|lint|ci)\b.{0,30}"
    r"\b(?:pass\w*|green|clean\w*|succeed\w*)\b.{0,25}$",
    "All tests pass.",
)
ASSENT = EnglishCue(
    r"\W*(?:(?:please|thanks|thank you)\W+)?"
    r"(?:y|yes|yeah|yep|yup|ok|okay|k|sure|fine|good|great|perfect|excellent|awesome|agreed|approved?|lgtm|sgtm|alright|"
    r"cool|nice|go|start|begin|proceed|continue|carry on|implement|execute|ship it|please do|no (?:problem|objection)s?|"
    r"(?:i )?(?:like|love) (?:it|that|this|the plan)|i (?:agree|approve)|do (?:steps?|phases?) \d+|"
    r"(?:(?:that|this|it|all|the|plan) ){0,2}(?:(?:looks|sounds|seems|is) (?:good|great|fine|right|ok)|works)|"
    r"makes sense)(?![\w'])|👍|\+1\b",
    "looks good",
)
DISSENT = EnglishCue(
    r"\W*(?:(?:ok|okay|hm+|yeah)\W+)?"
    r"(?:no\b(?! (?:problem|objection))|nope|nah|wait|stop|hold|not\b|don'?t|let'?s not|actually|forget|scrap|"
    r"start (?:over|again)|go back)",
    "no, wait",
)
HOLDS_BACK = EnglishCue(
    r"(?:n'?t|\bnot|\bnever) (?:start|do (?:it|that|this)|go ahead|implement|yet)\b(?! (?:all )?(?:in|with|on|by)\b)|"
    r"(?:,|\bbut) no\W*$|\blet me think\b|\bhold (?:off|on)\b",
    "yes, but don't start yet",
)
ONLY_ASKS = EnglishCue(
    r"\W*(?:why|how|what|when|which|where|is|are|does)\b",
    "why is that good?",
)
GO_AHEAD = EnglishCue(
    r"\b(?:go ahead|go for it|do it|do (?:that|this|all)|"
    r"let'?s (?:go|do|start)|get (?:started|going)|make it so|implement (?:it|the plan|this|that))\b",
    "fine, go ahead",
)
_SOMEONE = r"(?:we|you|i|claude|codex|gemini|the (?:last|previous|other) (?:session|conversation|chat|agent))"
_TO_THE_AGENT = (
    r"(?:^|[.!?,;:—-] *)(?:(?:ok|okay|so|hi|hey|please|pls|let'?s|now|just|and|then|(?:can|could|shall) (?:you|we)|"
    r"i(?: want|'d like)(?: you)? to|time to)\W+)*"
)
EARLIER_WORK = EnglishCue(
    rf"\b(?:where|wherever) {_SOMEONE} (?:had )?(?:left off|left it|stopped|were)\b(?! with| on)|"
    r"\bwhere (?:were we|was i)\W*$|\bwhere did (?:we|i|you) (?:leave off|stop|get to)\W*$|"
    r"\bwhat (?:were we|was i) (?:doing|working on)\b|\bwhat(?:'s| is| was) left\b.{0,12} from (?:last time|yesterday)|"
    rf"{_TO_THE_AGENT}(?:continue|resume|carry on|pick (?:it |this )?(?:back )?up|take over|finish)\b.{{0,40}}\b"
    r"(?:left off|stopped|yesterday|last time|(?:last|previous|other|earlier) (?:session|conversation|chat|agent)|"
    r"from (?:before|earlier|claude|codex|gemini)|(?:the|our) plan(?! (?!from|we|you|for|of|that|please|now)\w)|"
    rf"{_SOMEONE} (?:was|were|started))\b",
    "continue where we left off",
)
GO_ON = EnglishCue(
    r"(?:(?:ok|okay|please|pls|let'?s|now|just|can you)\W+)*(?:continue|resume|carry on|keep going|go on)"
    r"(?: (?:with |on |working on )?(?:the |our |this |that |my )?(?:[\w-]+ ){0,3}?(?:work|working|task|plan|migration|refactor\w*))?"
    r"(?:,? please)?\W*",
    "please carry on",
)
LASTING = EnglishCue(
    r"(?i)\b(?:never|always|must|careful|beware|watch out|keep in mind|remember|note that|fragile|by hand|"
    r"(?:is|are|gets?) (?:auto-?)?generated|"
    r"do ?n[o']?t(?! (?:know|think|see|understand|get|have))|should ?n[o']?t|(?:has|have|needs?) to (?:stay|be|remain|match)|to stay|"
    r"(?:should|shall) (?:only|stay|be kept|remain)|leave\b.*\balone|off limits|i (?:prefer|hate)|on purpose|deliberately|"
    r"intentional(?:ly)?|(?:relies|rely|depends?) on|is (?:owned|shared|used) by|deprecated|vendored|only ever)\b",
    "Never edit the vendored files",
)
DIRECTS = EnglishCue(
    r"(?i)(?:let'?s )?(?:use|keep|avoid|prefer|never|always|(?:i|we) do ?n[o']?t want) ",
    "Keep the plans in the tracker",
)
ONLY_SEEMS_TO_DIRECT = EnglishCue(
    r"(?i)^(?:let'?s )?keep (?:on|at|up|(?!\w*thing|existing)\w+ing)\b|^never (?:mind|seen|heard|had|been|saw|knew)\b"
    r"|\bto (?:find out|figure out|see|understand|debug|investigate) (?:wh\w+|how|if)\b|\bhere\b|^use \S+ instead\W*$",
    "Keep digging in the logs",
)
WITHDRAWS = EnglishCue(
    r"(?i)\W*(?:(?:ok|okay|actually|no|oh|wait|sorry)\W+)*"
    r"(?:never ?mind\W*$|just kidding|(?:scratch|undo|revert|forget|ignore|scrap|cancel) (?:that|it|this)(?: *[,.;:!]|$)"
    r"|(?:let'?s )?use .*\binstead\W*$)",
    "No wait, scratch that",
)
GIVES_UP = EnglishCue(
    r"(?i)\b(?:no longer|any ?more|(?<!n't )(?<!never )(?<!not )(?<!dont )forget about|bad idea|"
    r"stop (?!forget|skip|ignor)\w+ing|we(?:'ve| have)? (?:moved|switched|migrated|dropped|stopped))\b",
    "We no longer use the tracker",
)
UNDOES = EnglishCue(
    r"(?i)\b(?:remove|replace|revert|undo|drop|delete|stop|switch|instead|no longer|any ?more)\b",
    "Replace the parser",
)
ASKS_FOR_A_CHANGE = EnglishCue(
    r"(?i)(?:^|[.,;:!?]\s+|\n|\b(?:and|then|please|pls|let'?s|help me|(?:can|could|would) (?:you|we)|(?:want|need) (?:you )?to) )"
    r"(?:fix|repair|add|implement|write|create|build|make(?! sure)|change|update|upgrade|remove|delete|replace|rename|move|"
    r"refactor|rewrite|complete|finish) (?!me\b)",
    "Please help me fix the oven",
)
REPORTS_A_CHANGE = EnglishCue(
    r"(?i)^\W*done[.!]|(?:^\W*|\b(?:i|i've|i have|(?<!nothing )has been|have been) (?:\w+ly |now )?)"
    r"(?:fixed|repaired|added|implemented|written|wrote|created|built|made(?! sure)|changed|updated|upgraded|removed|"
    r"deleted|replaced|renamed|moved|refactored|rewritten|rewrote|completed|finished)\b"
    r"(?! (?:no|nothing|upstream|by (?!\w+ing\b|hand)\w+|since|in (?:version|release|v?\d+\.\d+))\b)",
    "I've now fixed the oven",
)
RECALLS = EnglishCue(
    r"(?i)\b(?:(?:why|what|how|when|which|where|who)(?: \w+){0,2}? (?:did(?:n'?t)?|was|were|went|had)\b(?! you\b)"
    r"|(?:did|had|have|were)(?:n'?t)? (?:we|i)\b|(?:we|i) (?:said|told)\b|earlier\b)",
    "Why did the oven go out?",
)
ASKS_MEMORY = EnglishCue(
    r"(?i)\b(?:you (?:remember|recall)|remind me|what (?:do )?we (?:know|found|learned) (?:out )?about|"
    r"we (?:decided|chose|agreed|discussed|talked about)|(?:did|have|had)(?:n'?t)? we (?:ever|decide|agree|discuss|had|seen)|"
    r"wasn'?t there|yesterday|the other day|last (?:time|week|month)|(?:days|weeks|months|while) ago|"
    r"in (?:an?|our|the) (?:previous|earlier|last) (?:session|conversation|chat))\b|^(?:has|have|had|did)\b.*\bbefore\W*$",
    "Do you remember why the oven went out?",
)
NEEDS_NO_RECIPE = EnglishCue(
    r"(?i)^/|`[^`]* [^`]*`|(?<![\w-])(?:fix|debug|investigate|(?<!for )review)\b",
    "Fix the failing build",
)
HANDS_IN = EnglishCue(
    r"(?i)\b(?:commit|pr|pull request|push(?: (?:it|this|that|everything))?$|"
    r"push\b.*\b(?:changes|work|branch|main|master|origin|remote))\b",
    "Push the branch",
)
RULES_OUT = EnglishCue(
    r"(?i)(?:^|[,:;(—-] ?|\b(?:but|and|please|pls|just|also|we|you|so) )"
    r"(?:do ?n[o']?t(?! (?:know|think|see|understand|get|have))|never(?! ?mind)|avoid|no |not |skip)"
    r"|\b(?:must not|mustn'?t|should ?n[o']?t|let'?s not|no need (?:to|for)|i do ?n[o']?t (?:want|like)|instead of|rather than)\b",
    "Add it, but don't rename anything",
)
MAY_DISAGREE = EnglishCue(
    r"(?i)n't\b|\b(?:no|not|dont|never|nothing|rather|instead|but|wrong|still|remove|revert|undo|stop|without|avoid|"
    r"would|should)\b|^\W*(?:that|this|it)\b",
    "I would rather use a list",
)
TAKES_BACK = EnglishCue(
    r"(?i)\b(?:i was (?:wrong|mistaken)|my (?:mistake|bad)|i mis(?:read|spoke|diagnosed|understood)|correction:|"
    r"(?:my|that) (?:\w+ ){0,2}was (?:wrong|incorrect|a red herring)|i take (?:that|it) back|scratch that)",
    "I was wrong about the cache",
)
CONCEDES = EnglishCue(
    r"(?i)\b(?:you(?:'re| are) (?:\w+ )?(?:right|correct)|(?:fair|good) (?:point|catch|call)|sorry|apolog\w+)\b",
    "You're right, sorry",
)
PROMISES = EnglishCue(
    r"(?i)\b(?:let me|let's|i'll|i will|i need to|i'm going to)\b|^(?!\w*thing)[a-z]+ing (?:the|for|a|an)\b",
    "I'll fix that next",
)
LEAVES_WORK = EnglishCue(
    r"(?i)\b(?:still (?:need|to|open|fail|miss)\w*|not (?:yet|done)|left to do|to go|the rest|so far|remains? to|"
    r"(?:half|almost|partly) \w+|could ?n[o']t|(?:i|we) can(?:not|'t)|wasn't able|"
    r"unable to|tried to|is blocked|(?:is|are|tests) failing)\b|❌",
    "Two tests still fail",
)
HOW_THINGS_STAND = EnglishCue(
    r"(?i)\b(?:still (?:open|fail|miss)\w*|not (?:yet|done)|is blocked|(?:is|are|tests) failing|i can(?:not|'t))\b",
    "The nightly check is failing",
)
CALLS_OFF = EnglishCue(
    r"(?i)\W*(?:(?:ok|okay|actually|no|oh)\W+)*(?:never ?mind|(?:forget|drop|scrap|cancel|leave) (?:it|that|this))\W*$",
    "Actually, never mind",
)
FOR_NOW = EnglishCue(
    r"(?i)\?\s*$|\b(?:yet|for now|this time|right now|today)\b",
    "Don't push for now",
)
_URGING = word_set(
    """y yes yeah yep ok okay sure fine good great looks sounds please pls go on ahead continue proceed keep going carry
    do it that try again retry next thanks thank you lgtm"""
)
_EARLIER_CUES = ("where", "what", "contin", "resum", "pick", "carry on", "take over", "finish")


def is_narration(text: str) -> bool:
    """Whether most of a text only announces what the agent is about to do."""
    announced = sum(len(found) for found in re.findall(NARRATION.pattern, text.replace("’", "'")))
    return announced > 0.6 * len(text) or (text.endswith((":", "：")) and multilingual.has("objects", text) is not None)


def announces(text: str) -> bool:
    """Whether a message ends with what the agent is about to do. An offer, or a promise for later, is none."""
    last = "".join(sentences(text.strip()[-400:].replace("’", "'"))[-1:])
    is_for_later = re.search(r"(?i)\b(?:if|once|when|after|and i'll)\b", last) and not last.startswith("Let me")
    is_an_offer = last.endswith("?") or is_for_later or "let me know" in last.lower()
    return last.endswith((":", "：")) or (PROMISES.is_in(last) and not is_an_offer)


def leaves_work(report: str) -> bool:
    """Whether a report opens or closes by saying that not all was done."""
    return LEAVES_WORK.is_in(f"{report[:200]}\n{report[-200:]}")


def takes_back(text: str) -> bool:
    return TAKES_BACK.is_in(text[:400])


def gives_way(answer: str) -> bool:
    return takes_back(answer) or CONCEDES.is_in(answer[:80])


def dissents(text: str) -> bool:
    return DISSENT.opens(text[:200].lower())


def may_disagree(reply: str) -> bool:
    """In a language that has no row in `phrases.py`, nothing tells that a reply does not."""
    if multilingual.assents(reply):
        return False
    if (objects := multilingual.has("objects", reply)) is not None:
        return objects
    words = re.findall(r"[^\W\d]+", reply.lower())
    is_english = not STOP_WORDS.isdisjoint(word for word in words if len(word) > 2)
    if not is_english and (len(words) >= 5 or not reply.isascii()) and len(reply) >= 12:
        return True
    is_mere_assent = assents(reply) and not re.search(r"(?i)\b(?:but|not|instead)\b|n't", reply)
    return MAY_DISAGREE.is_in(reply) and not is_mere_assent


def rules_out(sentence: str) -> bool:
    return RULES_OUT.is_in(sentence) and not sentence.endswith("?")


def undoes(sentence: str) -> bool:
    insists = re.search(r"(?i)\b(?:do ?n[o'’]?t|never|stop) forget", sentence)
    return not insists and (UNDOES.is_in(sentence) or GIVES_UP.is_in(sentence) or rules_out(sentence))


def asks_for_a_change(request: str) -> bool:
    """Not "How do I build and update the docs?", which asks for an answer."""
    return ASKS_FOR_A_CHANGE.is_in(re.sub(r"(?i)^(?:how (?!about)|why |where |when )[^.!?\n]*\?", "", request))


def reports_a_change(report: str) -> bool:
    return REPORTS_A_CHANGE.is_in(report[:300])


def calls_off(text: str) -> bool:
    return CALLS_OFF.opens(text)


def without_filler(text: str) -> str:
    """An agent's message less its cheers, and less its "Let me check the tests."."""
    return re.sub(FILLER.pattern, "", text)


def without_routine(text: str) -> str:
    """A report less "Committed as 84b5be2." and "All tests pass.", which are no news to whoever comes next."""
    return " ".join(each for each in sentences(text) if not ROUTINE.is_in(each))


def explains(text: str) -> bool:
    return EXPLAINS.is_in(text)


def corrects(text: str) -> bool:
    return bool(CORRECTS.is_in(text) or multilingual.has("objects", text))


def announces_change(text: str) -> bool:
    return CHANGE.is_in(text)


def is_prose(text: str) -> bool:
    """As against a log, a table or code."""
    words = text.split()
    plain = sum(word.strip(".,;:!?()'\"").replace("'", "").isalpha() for word in words)
    return len(words) >= 4 and plain >= 0.85 * len(words)


def states(text: str) -> bool:
    """Whether a sentence says how things are, as against asking or asking for something."""
    return not text.endswith("?") and bool(
        re.match(r"(?i)(?:[\w./`'-]+ ){1,6}(?:is|are|has|have|runs|lives|uses?|needs) ", text)
    )


def assents(text: str) -> bool:
    """ "Looks good, go ahead", also with a reservation after it."""
    if multilingual.assents(text):
        return True
    opening = text[:200].lower().strip()
    if DISSENT.opens(opening) or HOLDS_BACK.is_in(opening):
        return False
    is_a_question = opening.endswith("?") and (ONLY_ASKS.opens(opening) or not GO_AHEAD.is_in(opening))
    return not is_a_question and (ASSENT.opens(opening) or GO_AHEAD.is_in(opening))


def only_urges(text: str) -> bool:
    """ "Yes", "go on" and their like, which ask for nothing new."""
    in_english = len(text) < 60 and set(re.findall(r"[a-z']+", text.lower())) <= _URGING and text.isascii()
    return in_english or multilingual.assents(text) or multilingual.asks_to_go_on(text)


def is_a_request(text: str) -> bool:
    """Whether a person's message says what the work is about."""
    is_mere_assent = len(text.split()) < 12 and assents(text)
    return len(text) >= 12 and not (only_urges(text) or is_mere_assent or asks_to_go_on(text))


def asks_for_the_same_chore(request: str, earlier: str) -> bool:
    """Apart from its figures, as one release differs from the last.

    A saved prompt or a quoted command says how already, a fix goes another way each time, and any agent can commit.
    """
    if max(len(request), len(earlier)) > 200:
        return False
    words, others = ({word for word in content(text) - _URGING if word.isalpha()} for text in (request, earlier))
    is_the_same = bool(words) and len(words & others) >= 0.6 * max(len(words), len(others))
    if not (is_the_same and is_a_request(request)) or NEEDS_NO_RECIPE.is_in(request):
        return False
    first_step = next((step for step in re.split(r"[,.] |\b(?:and|then) ", request) if not only_urges(step)), "")
    return not HANDS_IN.is_in(first_step.strip())


def names_earlier_work(text: str) -> bool:
    """ "Continue where we left off", and the like."""
    if multilingual.names_earlier_work(text):
        return True
    lower = text[:200].lower()
    return len(text) < 300 and any(cue in lower for cue in _EARLIER_CUES) and EARLIER_WORK.is_in(lower)


def asks_to_go_on(text: str) -> bool:
    lower = text[:120].lower().strip()
    is_bare = any(cue in lower for cue in ("contin", "resum", "carry on", "keep going", "go on")) and re.fullmatch(
        GO_ON.pattern, lower
    )
    return bool(is_bare) or multilingual.asks_to_go_on(text) or names_earlier_work(text)


def is_lasting(text: str) -> bool:
    """Whether a person's remark holds beyond the task at hand, as against a request or a question."""
    return LASTING.is_in(text) and not FOR_NOW.is_in(text)
