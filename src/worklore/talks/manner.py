"""How something is said: as narration, as an explanation, as a correction. These are cues for English, and no more."""

import re

from worklore.index.terms import STOP_WORDS, stems
from worklore.text import word_set

_NARRATION = (
    r"(?i)(?:^|[.!—:,] )(?:(?:now|next|first|also|then|ok(?:ay)?|good|great|perfect),? )*"
    r"(?:let me|let's|i'll|i will|i need to|now i|now (?:update|add|run|fix|create|check))\b"
    r"[^.!?]*(?:\.\w[^.!?]*)*[.:!]?"
)
_EXPLAINS = (
    r"(?i)\b(?:because|since|root cause|the (?:issue|problem|bug|fix|reason|cause|error|solution)|fix(?:ed)?:|instead|"
    r"rather than|so that|caused?|doesn't|isn't|wasn't|can't|cannot|requires?|turns out|due to|only)\b"
)
_CORRECTS = (
    r"(?i)\b(?:do(?:es)?n'?t|didn'?t|never|always|only|instead|should(?:n'?t)?|not|no|prefer|want|keep|rather|must|"
    r"actually|make sure|let'?s|stop|careful|remember|need to)\b"
)
_CHANGE = (
    r"(?i)\b(?:no longer|any ?more|from now on|going forward|instead of|switch(?:ed|ing)? (?:\w+ ){0,4}(?:from|to)|"
    r"(?:moved|migrated|changed|renamed|raised|lowered|postponed) (?:\S+ ){0,5}(?:from|to)|replaced|(?:is|are|uses?) now|"
    r"now (?:uses?|lives?|runs?|is|are)|correction|scratch that)\b"
)
_FILLER = (
    r"(?:^|(?<=[.!] ))(?:(?:Perfect|Great|Excellent|Good|Done|Okay|OK|Sure|Got it|I see|Found it)[.!](?: |$)|"
    r"No response requested\.|(?:Here's|Here is|Let me provide) a (?:quick |brief )?summary[^.:!?\n]{0,40}:|"
    r"(?:(?:Now|First|Next),? )?[Ll]et(?: me|'s) (?:also |first |now )?(?:check|look|read|see|verify|examine|run|test)\b"
    r"[^.!?\n]*(?:\.\w[^.!?\n]*)*[.:]?(?: |$))"
)
_ROUTINE = (
    r"(?i)^\W*(?:(?:done|changes?|all|everything|and|is|are|was|been|has|have|now|successfully)\W+)*(?:committed|pushed)\b.{0,90}$|"
    r"^\W*(?:(?:all|both|the|\d+|new|existing|unit|and|,) ?)*(?:\w+ ){0,2}(?:tests?|checks?|build|lint|ci)\b.{0,30}"
    r"\b(?:pass\w*|green|clean\w*|succeed\w*)\b.{0,25}$"
)
_ASSENT = (
    r"\W*(?:(?:please|thanks|thank you)\W+)?"
    r"(?:y|yes|yeah|yep|yup|ok|okay|k|sure|fine|good|great|perfect|excellent|awesome|agreed|approved?|lgtm|sgtm|alright|"
    r"cool|nice|go|start|begin|proceed|continue|carry on|implement|execute|ship it|please do|no (?:problem|objection)s?|"
    r"(?:i )?(?:like|love) (?:it|that|this|the plan)|i (?:agree|approve)|do (?:steps?|phases?) \d+|"
    r"(?:(?:that|this|it|all|the|plan) ){0,2}(?:(?:looks|sounds|seems|is) (?:good|great|fine|right|ok)|works)|"
    r"makes sense|ja|oui|sí)(?![\w'])|👍|\+1\b|好的?$"
)
_DISSENT = (
    r"\W*(?:(?:ok|okay|hm+|yeah)\W+)?"
    r"(?:no\b(?! (?:problem|objection))|nope|nah|wait|stop|hold|not\b|don'?t|let'?s not|actually|forget|scrap|"
    r"start (?:over|again)|go back)"
)
_HOLDS_BACK = (
    r"(?:n'?t|\bnot|\bnever) (?:start|do (?:it|that|this)|go ahead|implement|yet)\b(?! (?:all )?(?:in|with|on|by)\b)|"
    r"(?:,|\bbut) no\W*$|\blet me think\b|\bhold (?:off|on)\b"
)
_ONLY_ASKS = r"\W*(?:why|how|what|when|which|where|is|are|does)\b"
_GO_AHEAD = (
    r"\b(?:go ahead|go for it|do it|do (?:that|this|all)|"
    r"let'?s (?:go|do|start)|get (?:started|going)|make it so|implement (?:it|the plan|this|that))\b"
)
_URGING = word_set(
    """y yes yeah yep ok okay sure fine good great looks sounds please pls go on ahead continue proceed keep going carry
    do it that try again retry next thanks thank you lgtm"""
)
_EARLIER_CUES = ("where", "what", "contin", "resum", "pick", "carry on", "take over", "finish")
_SOMEONE = r"(?:we|you|i|claude|codex|gemini|the (?:last|previous|other) (?:session|conversation|chat|agent))"
_TO_THE_AGENT = (
    r"(?:^|[.!?,;:—-] *)(?:(?:ok|okay|so|hi|hey|please|pls|let'?s|now|just|and|then|(?:can|could|shall) (?:you|we)|"
    r"i(?: want|'d like)(?: you)? to|time to)\W+)*"
)
_EARLIER_WORK = (
    rf"\b(?:where|wherever) {_SOMEONE} (?:had )?(?:left off|left it|stopped|were)\b(?! with| on)|"
    r"\bwhere (?:were we|was i)\W*$|\bwhere did (?:we|i|you) (?:leave off|stop|get to)\W*$|"
    r"\bwhat (?:were we|was i) (?:doing|working on)\b|\bwhat(?:'s| is| was) left\b.{0,12} from (?:last time|yesterday)|"
    rf"{_TO_THE_AGENT}(?:continue|resume|carry on|pick (?:it |this )?(?:back )?up|take over|finish)\b.{{0,40}}\b"
    r"(?:left off|stopped|yesterday|last time|(?:last|previous|other|earlier) (?:session|conversation|chat|agent)|"
    r"from (?:before|earlier|claude|codex|gemini)|(?:the|our) plan(?! (?!from|we|you|for|of|that|please|now)\w)|"
    rf"{_SOMEONE} (?:was|were|started))\b"
)
_GO_ON = (
    r"(?:(?:ok|okay|please|pls|let'?s|now|just|can you)\W+)*(?:continue|resume|carry on|keep going|go on)"
    r"(?: (?:with |on |working on )?(?:the |our |this |that |my )?(?:[\w-]+ ){0,3}?(?:work|working|task|plan|migration|refactor\w*))?"
    r"(?:,? please)?\W*"
)
_LASTING = (
    r"(?i)\b(?:never|always|must|careful|beware|watch out|keep in mind|remember|note that|fragile|by hand|"
    r"(?:is|are|gets?) (?:auto-?)?generated|"
    r"do ?n[o']?t(?! (?:know|think|see|understand|get|have))|should ?n[o']?t|(?:has|have|needs?) to (?:stay|be|remain|match)|to stay|"
    r"(?:should|shall) (?:only|stay|be kept|remain)|leave\b.*\balone|off limits|i (?:prefer|hate)|on purpose|deliberately|"
    r"intentional(?:ly)?|(?:relies|rely|depends?) on|is (?:owned|shared|used) by|deprecated|vendored|only ever)\b"
)
_RULES_OUT = (
    r"(?i)(?:^|[,:;(—-] ?|\b(?:but|and|please|pls|just|also|we|you|so) )"
    r"(?:do ?n[o']?t(?! (?:know|think|see|understand|get|have))|never(?! ?mind)|avoid|no |not |skip)"
    r"|\b(?:must not|mustn'?t|should ?n[o']?t|let'?s not|no need (?:to|for)|i do ?n[o']?t (?:want|like)|instead of|rather than)\b"
)
_MAY_DISAGREE = (
    r"(?i)n't\b|\b(?:no|not|dont|never|nothing|rather|instead|but|wrong|still|remove|revert|undo|stop|without|avoid|"
    r"would|should)\b|^\W*(?:that|this|it)\b"
)
_TAKES_BACK = (
    r"(?i)\b(?:i was (?:wrong|mistaken)|my (?:mistake|bad)|i mis(?:read|spoke|diagnosed|understood)|correction:|"
    r"(?:my|that) (?:\w+ ){0,2}was (?:wrong|incorrect|a red herring)|i take (?:that|it) back|scratch that)"
)
_CONCEDES = r"(?i)\b(?:you(?:'re| are) (?:\w+ )?(?:right|correct)|(?:fair|good) (?:point|catch|call)|sorry|apolog\w+)\b"
_PROMISES = r"(?i)\b(?:let me|let's|i'll|i will|i need to|i'm going to)\b|^(?!\w*thing)[a-z]+ing (?:the|for|a|an)\b"
_LEAVES_WORK = (
    r"(?i)\b(?:still (?:need|to|open|fail|miss)\w*|not (?:yet|done)|left to do|to go|the rest|so far|remains? to|"
    r"(?:half|almost|partly) \w+|could ?n[o']t|(?:i|we) can(?:not|'t)|wasn't able|"
    r"unable to|tried to|is blocked|(?:is|are|tests) failing)\b|❌"
)
_CALLS_OFF = (
    r"(?i)\W*(?:(?:ok|okay|actually|no|oh)\W+)*(?:never ?mind|(?:forget|drop|scrap|cancel|leave) (?:it|that|this))\W*$"
)
_FOR_NOW = r"(?i)\?\s*$|\b(?:yet|for now|this time|right now|today)\b"


def is_narration(text: str) -> bool:
    """Whether most of a text only announces what the agent is about to do."""
    announced = sum(len(found) for found in re.findall(_NARRATION, text.replace("’", "'")))
    return announced > 0.6 * len(text)


def announces(text: str) -> bool:
    """Whether a message ends with what the agent is about to do. An offer, or a promise for later, is none."""
    last = re.split(r"(?<=[.!?])\s+|\n", text.strip()[-400:].replace("’", "'"))[-1]
    is_for_later = re.search(r"(?i)\b(?:if|once|when|after|and i'll)\b", last) and not last.startswith("Let me")
    is_an_offer = last.endswith("?") or is_for_later or "let me know" in last.lower()
    return last.endswith((":", "：")) or bool(re.search(_PROMISES, last) and not is_an_offer)


def leaves_work(report: str) -> bool:
    """Whether a report opens or closes by saying that not all was done."""
    ends = f"{report[:200]}\n{report[-200:]}".replace("’", "'")
    return bool(re.search(_LEAVES_WORK, ends))


def takes_back(text: str) -> bool:
    return bool(re.search(_TAKES_BACK, text[:400]))


def gives_way(answer: str) -> bool:
    return takes_back(answer) or bool(re.search(_CONCEDES, answer[:80].replace("’", "'")))


def dissents(text: str) -> bool:
    return bool(re.match(_DISSENT, text[:200].lower().replace("’", "'")))


def may_disagree(reply: str) -> bool:
    """In another language than English, nothing tells that a reply does not."""
    words = re.findall(r"[^\W\d]+", reply.lower())
    is_english = not STOP_WORDS.isdisjoint(word for word in words if len(word) > 2)
    if not is_english and (len(words) >= 5 or not reply.isascii()) and len(reply) >= 12:
        return True
    is_mere_assent = assents(reply) and not re.search(r"(?i)\b(?:but|not|instead)\b|n't", reply)
    return bool(re.search(_MAY_DISAGREE, reply.replace("’", "'"))) and not is_mere_assent


def rules_out(sentence: str) -> bool:
    return bool(re.search(_RULES_OUT, sentence)) and not sentence.endswith("?")


def calls_off(text: str) -> bool:
    return bool(re.match(_CALLS_OFF, text))


def without_filler(text: str) -> str:
    """An agent's message less its cheers, and less its "Let me check the tests."."""
    return re.sub(_FILLER, "", text)


def without_routine(text: str) -> str:
    """A report less "Committed as 84b5be2." and "All tests pass.", which are no news to whoever comes next."""
    sentences = re.split(r"(?<=[.!])\s+", text)
    return " ".join(each for each in sentences if not re.search(_ROUTINE, each))


def explains(text: str) -> bool:
    return bool(re.search(_EXPLAINS, text.replace("’", "'")))


def corrects(text: str) -> bool:
    return bool(re.search(_CORRECTS, text.replace("’", "'")))


def announces_change(text: str) -> bool:
    return bool(re.search(_CHANGE, text))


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
    opening = text[:200].lower().replace("’", "'").strip()
    if re.match(_DISSENT, opening) or re.search(_HOLDS_BACK, opening):
        return False
    is_a_question = opening.endswith("?") and (re.match(_ONLY_ASKS, opening) or not re.search(_GO_AHEAD, opening))
    return not is_a_question and bool(re.match(_ASSENT, opening) or re.search(_GO_AHEAD, opening))


def only_urges(text: str) -> bool:
    """ "Yes", "go on" and their like, which ask for nothing new."""
    return len(text) < 60 and set(re.findall(r"[a-z']+", text.lower())) <= _URGING and text.isascii()


def is_a_request(text: str) -> bool:
    """Whether a person's message says what the work is about."""
    is_mere_assent = len(text.split()) < 12 and assents(text)
    return len(text) >= 12 and not (only_urges(text) or is_mere_assent or asks_to_go_on(text))


def asks_the_same(request: str, earlier: str) -> bool:
    """Apart from its figures, as one release differs from the last."""
    if max(len(request), len(earlier)) > 200 or not is_a_request(request):
        return False
    words, others = (
        {word for word in stems(text) - STOP_WORDS - _URGING if word.isalpha()} for text in (request, earlier)
    )
    return bool(words) and len(words & others) >= 0.6 * max(len(words), len(others))


def names_earlier_work(text: str) -> bool:
    """ "Continue where we left off", and the like."""
    lower = text[:200].lower()
    return len(text) < 300 and any(cue in lower for cue in _EARLIER_CUES) and bool(re.search(_EARLIER_WORK, lower))


def asks_to_go_on(text: str) -> bool:
    lower = text[:120].lower().strip()
    is_bare = any(cue in lower for cue in ("contin", "resum", "carry on", "keep going", "go on")) and re.fullmatch(
        _GO_ON, lower
    )
    return bool(is_bare) or names_earlier_work(text)


def is_lasting(text: str) -> bool:
    """Whether a person's remark holds beyond the task at hand, as against a request or a question."""
    plain = text.replace("’", "'")
    return bool(re.search(_LASTING, plain)) and not re.search(_FOR_NOW, plain)
