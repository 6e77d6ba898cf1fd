"""The turns of phrase by which `phrasing.py` tells how something is said in English. A test runs every example."""

from typing import NamedTuple


class EnglishCue(NamedTuple):
    pattern: str
    example: str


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
CALLS_OFF = EnglishCue(
    r"(?i)\W*(?:(?:ok|okay|actually|no|oh)\W+)*(?:never ?mind|(?:forget|drop|scrap|cancel|leave) (?:it|that|this))\W*$",
    "Actually, never mind",
)
FOR_NOW = EnglishCue(
    r"(?i)\?\s*$|\b(?:yet|for now|this time|right now|today)\b",
    "Don't push for now",
)
