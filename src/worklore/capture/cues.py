"""The turns of phrase by which people state a rule, a decision or a state of affairs. English only.

Each is a pattern for one sentence in lower case, with straight apostrophes. `hearing` and `lasting` weigh them.
"""

import re
from collections.abc import Iterable


def has(patterns: Iterable[str], plain: str) -> bool:
    return any(re.search(pattern, plain) for pattern in patterns)


# What people put in front of a sentence without meaning anything by it.
_INTERJECTION = (
    r"ok(?:ay)?|alright|right|so|also|and|but|btw|by the way|fyi|well|yes|yeah|yep|no|nope|nah|oh|hm+|ugh|hey|wait|"
    r"note|update|status|actually|again|wrong(?: again)?|one (?:more )?thing(?: though)?|though|anyway|cool|great|"
    r"good|nice|nit|thanks|sorry|then|heads up|for the record|reminder|important|seriously|honestly|dude"
)
_REMINDING = (
    r"let'?s settle (?:this|it)|just so you know|for future reference|"
    r"(?:keep|bear) in mind(?: that)?|remember(?: that)?|for the \w+ time|"
    r"(?:i|i've|i have) (?:already |just )?(?:told|said|asked)(?: you)?(?: this)?(?: already| before| twice| \w+ times)?|"
    r"(?:like|as) i said(?: before| earlier)?|how many times do i have to (?:say|tell you)(?: it| this)?"
)
_PAUSE = (
    r"[,:.!]+ *| +[-–—]+ +| (?=(?:ok|yes|yeah|then|let'?s|we|i|never|always|do|don'?t|please|use|from|in|all|every)\b)"
)
FILLER = (
    rf"(?:(?:{_INTERJECTION}|{_REMINDING})\b(?:{_PAUSE})|(?:ok(?:ay)?|so|also|and|but|btw|fyi|oh|actually|yeah|hm+) )+"
)
LABEL = r"^(?:(?:final )?decision|decided|preference|rule|blocker|blocked|done|finished|shipped): "
COURTESY = r"^(?:please|pls|i think|(?:can|could) (?:we|you)) (?=\w)|,? (?:please|pls|thanks|then|please follow it)\W*$"

_CLAUSE = r"(?:^|[,:;(] *| [-–—]+ |\b(?:and|but|so|also|just|please|pls|btw|ok|okay|then|that) )"
_DONT = r"do ?n[o']?t"
_WE = r"(?:we|i|the team)(?:'ve| have| has)?(?: just| finally| already| now| all)?"
_AN_ORDER = r"(?!mind\b|again\b|heard|seen|saw|got\b|knew|thought|said|had\b|been|was\b|would|the same|i[ns]\b|\w+(?:ed|[^s\W]s|ing)\b)"
_A_SUBJECT = r"(?:(?!can\b|just\b|you\b|we\b|i\b)[\w./-]+ ){1,5}"

# Forms that name a kind.
STANDING = (
    rf"{_CLAUSE}(?:you (?:should|must|can|need to) )?(?:never|always)(?: ever)? {_AN_ORDER}\w",
    rf"{_DONT} ever \w|\bunder no circumstances\b",
    r"\bin general\W*$",
    rf"(?:{_CLAUSE}|^(?:can|could) you )(?:stop|quit) (?!everything|running\b|the\b)\w+ing \w",
    r"\b(?:from now on|from here on|going forward|as a rule|henceforth)\b|^(?:in (?:the )?future|in general|next time)\b",
    r"\b(?:rule of thumb|(?:general|house|team|hard|new|ground|standing|golden) (?:rule|style))\b",
    r"\b(?:(?:our|my|the|team) (?:\w+ )?(?:convention|policy|preference)|our (?:standard|style|rule))\b",
    r"^(?:rule|convention|preference|policy): ",
    r"\b(?:we|i) (?:always|never|only(?: ever)?) (?!(?:got|had|said|saw|thought|see|get|have|need|want|forget|\w+ed)\b)\w+ \w",
    r"\b(?:must|should|shall|ha(?:s|ve) to|needs? to|(?:is|are) to) (?:always|never|only ever)\b",
    r"\b(?:always|never) (?:has|have|needs?) to\b",
    r"\b(?:i|we)(?:'d| would)?(?: \w+ly| always| much)? (?:prefer|hate|dislike|can'?t stand)\b(?! the (?:first|second|last|other))",
    r"\bi like \w.* (?:over|better than|rather than|not)\b",
    r"\bwe (?:use|write|keep|deploy|do|are on|run|test|store|name|follow|indent)\b.*\b(?:not|here|everywhere|instead of|never|only)\b",
    rf"\bwe {_DONT} (?:use|do|allow|support|write|commit|ship|mock|deploy|merge|push|store|put|squash|accept|touch|log)\b",
    rf"{_CLAUSE}(?:every|each|all(?: new| our)?|any(?: new)?) {_A_SUBJECT}(?:must|should|needs?|ha(?:s|ve) to|gets?|go(?:es)?|requires?)\b",
    r"\b(?:whenever|every time|any ?time|each time) (?:you|we) \w+",
    r"\b(?:off limits|(?:is|are) (?:banned|forbidden)|not allowed (?:in|here|to))\b",
    r"\b(?:ha(?:s|ve) no place in|(?:is|are) ?n[o']?t acceptable|(?:is|are) (?:only|reserved) for)\b",
    r", (?:ever|always|every time|period|no exceptions)\W*$",
)
DECISION = (
    r"^(?:final )?decision: |^decided(?::| to| on) |\b(?:final (?:call|answer|decision)|it'?s (?:decided|settled))\b|^settled\b",
    rf"\b(?:{_WE}|and) (?:(?:decided|agreed) (?:to|on|that|against|we)|chose|chosen|picked|opted for|settled on|went with) ",
    rf"\b{_WE} (?:switched|moved) (?=from .* to |to |off )",
    r"\bwe(?:'?re| are) (?:going with|sticking (?:with|to)|staying (?:on|with)|dropping|switching (?:to|from)|moving (?:to|off|away)) ",
    r"\bwe(?:'?re| are) (?:standardi[sz]ing on|keeping|not (?:going to|doing|supporting|using)) ",
    rf"{_CLAUSE}(?:let'?s|we'?ll|we will|i'?ll) (?:just )?(?:go with|stick (?:with|to)|stay (?:with|on)|settle on|switch to) ",
    rf"{_CLAUSE}(?:go|going|stick|sticking) with \w|\bstandardi[sz]e on ",
    r"\b(?:let'?s|we'?ll|we will) (?:just )?(?:use|keep|drop) (?=.*\b(?:because|instead|rather than|then|for)\b)",
    r"^[\w .+#/-]{2,30} it is\b",
)
BLOCKER = (
    r"^blocker: |^blocked(?::| on| by) ",
    r"^(?:we|i)(?:'re|'m| are| am)(?: still| currently)? (?:blocked (?:on|by|until|because)|waiting (?:on|for)(?! you)) ",
    r"^\w+(?: \w+){0,4} (?:is|are)(?: still)? blocked (?:on|until) ",
)
PROGRESS = (
    r"^(?:done|finished|shipped): ",
    r"^(?:we|the team)(?:'ve| have| has)?(?: finally| already| now)? (?:finished|completed|shipped|released|deployed|launched|migrated) ",
    r"^i(?:'ve| have)? (?:finished|completed|shipped|launched) ",
)
RESOLVED = (
    r"\b(?:no longer (?:blocked|waiting)|not (?:blocked|waiting)\b.* any ?more|unblocked)\b",
    r"(?<!n't )(?<!not )(?<!never )\b(?:arrived|c[ao]me through|(?:finally|just) (?:got|came)|we (?:got|received) the)\b",
)

# Of those, the openings that leave no doubt.
DECLARED = (
    r"^(?:(?:final )?decision|decided|preference|rule|convention|policy): ",
    rf"^{_WE} (?:(?:decided|agreed) (?:to|on|that|against)|chose|chosen|opted for|settled on|switched from|went with) ",
    r"^we(?:'?re| are) (?:going with|dropping \w.* support)|, decided (?:that )?with ",
    rf"^(?:please )?(?:from now on|going forward|(?:never|always|{_DONT} ever) {_AN_ORDER}\w+ \S)",
    r"^i (?:always |generally |strongly |really )?prefer (?!the |this |that )",
)

# A wish for how things should be. It takes more to tell it from a wish for the task at hand.
WISH = (
    rf"\b(?:i|we) (?:really |also )?{_DONT} (?:like|want|need)(?! to (?:know|see))\b|\blet'?s not \w+ \w",
    r"\b(?:i|we)(?:'d| would)?(?: really| also)? (?:want|like|expect) (?!to\b|you\b|a\b|an\b|some\b)\S+ \S+ \w|\bwould have expected\b",
    r"(?<!\bi )(?<!\byou )\b(?:should|must|ought to|supposed to)(?:n'?t| not)? (?!i\b|we\b|work|now|be (?:fine|ok|good|easy|done))\w+ \w",
    rf"{_CLAUSE}(?:let'?s |can we |could we |we can |you can )?(?:just |only )?(?:use|prefer) (?!it\b|that\b|this\b|the other)\S+",
    r"\bmake sure\b.*\b(?:only|always|never|every|before|when)\b",
    r"\b(?:is|are) (?:auto-?)?generated (?:from|by)\b|\b(?:is|are) (?:stored|kept|written|done|named|handled) (?:in|as|with|by)\b",
)
FAINT_WISH = (
    rf"{_CLAUSE}{_DONT} (?!worry|bother|know|think|see|understand|get|care|have|mind|remember|forget|need|want|like)\w+ \w",
    rf"{_CLAUSE}(?:avoid|no more|no(?! (?:need|problem|worries|idea|luck|change|difference|thanks|the|it|i|that|this|not|\w+ed)\b)) [a-z`]",
    r"\b(?:instead of|rather than)\b|, (?:not|never) (?!sure|yet|now|that|this)[\w`@]|`[^`]+` not `",
    r"\bwe use (?!it\b|that\b|this\b|them\b)\w|\b(?:ha(?:s|ve) to|needs? to) (?:be|stay|run|use)\b",
    rf"{_CLAUSE}(?:keep|leave) (?!going|that\b|this\b|in mind|trying|working)\w+ \w",
)
OWN_WISH = rf"\b(?:i|we)(?: really| also)? (?:{_DONT} (?:like|want|need)|want (?!to |you |an? )|would have expected)"
CONTRAST = r"\b(?:instead of|rather than|over)\b|(?:, |` |\band )(?:not|never) [\w`@]|\bsame way\b|\bonly\b"
REASON = (
    r"\b(?:because|since|so that|so (?:we|i|it|they|tests)|otherwise|that (?:makes|way)|it'?s (?:too|un\w+|overkill))\b"
)
GENERAL = (
    r"\b(?:in (?:this|our|the) (?:repo\w*|code ?base|project|app|team)|everywhere|anywhere|ever|every|always|never|"
    r"any(?:thing)?|by default|at all|in general|generally|all (?:new|our|of the)|"
    r"before (?:you|creating|committing|pushing|merging|opening)|when(?:ever)? (?:you|we|\w+ing))\b"
)
EACH_TIME = r"\b(?:before|after|every|each|always|never|whenever)\b"
INSISTS = (
    r"\b(?:(?:told|asked) you|(?:like|as) i said|i (?:already|just) (?:said|told)|how many times|wrong again|you keep|"
    r"you always|you forgot|keep in mind|bear in mind|for the record|for future reference|just so you know)\b|"
    r"(?:^|[.!] )(?:again\b|for the \w+ time)"
)
NAMES = r"`[^`]+`|\b\w+[./:_]\w+|(?<=\w )[A-Z]\w+|\b[a-z]+\d\w*"  # in the sentence as typed
OBJECTS = r"^(?:no\b|nope|nah|actually|wrong|but\b|wait|stop|ugh|that'?s not|this is not|not like)"

# Against.
ASKS = (
    r"(?:why|what|how|which|where|who|is|are|does|did|didn'?t|doesn'?t|isn'?t|shall|would|will|"
    r"(?:do|have) (?:we|you|i)|should (?:we|i|it))\b"
)
PROPOSES = (
    r"(?:can|could) (?:we (?:please |just )?use\b.*\binstead\b|you (?:please )?stop \w+ing \w|"
    r"you .*\b(?:in general|from now on|going forward|always))"
)
FOR_NOW = (
    r"\b(?:yet|for now|this time|right now|for the moment|today|tonight|this once|just (?:this|for)|temporar\w+|"
    r"throwaway|for this (?!repo|code ?base|project|app|game|team)\w+|until (?:i|we|you|it'?s)|for a (?:sec|second|minute|bit)|"
    r"this (?:afternoon|morning|week)|in this (?:pr|commit|case|one|file|function|test|run))\b"
)
UNSURE = (
    r"\b(?:maybe|perhaps|probably|might|whether|suppose|imagine|i guess|not sure|i wonder|kidding|idk|lol|used to|"
    r"what if|any ideas?|should be easy|thinking (?:of|about|to|out loud)|(?:have ?n[o']?t|not|nothing) decided)\b|"
    r"^if (?!you\b|a\b|an\b|something\b|there)"
)
REPORTED = r"\b(?:says?|said|reads?|prints?|claims?|wrote|told me|according to)\b(?! before)|^[\"“].*[\"”]$"
HEARSAY = (
    r"\b(?:docs?|readme|error|linter|article|blog|guide|warning|message|comment|it|he|she|they) "
    r"(?:\w+ )?(?:says?|said|claims?)\b|\bsays: |^(?:users?|customers?|people|qa) (?:report|complain|say)"
)
INTRODUCES_A_PASTE = r"\b(?:here(?:'s| is| are)|got|getting|says?|output|log|error|from|wrote)\b[^\n]{0,60}:\s*\n"
NOT_TYPED = (
    r"    |\t|#|//|(?:hint|remote|fatal|error|warning|help): |npm (?:notice|warn)|[^\w\s`'\"@(*.-]|\s*\w+=\S|"
    r".*\t|.*\b(?:CS|CA|TS|IDE|E)\d{4}\b|'\w+' (?:does|is) not "
)
AT_HAND = (
    r"\b(?:this|these|those) (?!repo|code ?base|project|app|team|way)\w+|\bthe (?:other|same|first|last|previous) (?!way)|"
    r"\bline \d|#\d|\b(?:above|below|attached|screenshot)\b"
)
CHORE = (
    r"^(?:please |now |great |yes |can you |could you )*"
    r"(?:commit(?! mess)|push|merge|rebase|run|fix|check|look|try|show|"
    r"find|open|mark|revert|retry|see|read|review|research|resolve|here'?s|here is)\b"
)
TASK = (
    r"\b(?:i|we) (?:also |now |still )?(?:want|need|would like|have) (?:you )?to\b|\b(?:can|could) you\b|"
    r"^(?:please |now |let'?s |then )*(?:create|add|make(?! sure)|update|implement|write|build|remove|delete|rename|move|change|set ?up)\b"
)
BETWEEN_US = r"\b(?:you|me)\b|^(?:can|could) "
COMPLAINT = (
    r"\b(?:crash\w*|is(?:n'?t| not) working|does ?n[o']?t work|broken|fails|failing|throws|getting (?:an? )?error|"
    r"still|problem|leading to)\b"
)
LEANS = (
    r"^(?:because|like|just so|it|its|it's|this|that|that'?s|these|those|they|everything else)\b(?! (?:repo|code ?base|project|app|team))|"
    r"\b(?:it|that|this|them|those|these)\W*$|\bit (?:should|must|to)|\bthe (?:current|existing) (?:setup|approach|one|way)\b|"
    r"\bthose \w+s\b|\b(?:do|use|touch|like|want|with|keep|add|change|make) (?:it|that|this|them)\b(?! (?:\w+ )?(?:repo|project))"
)
TAKEN_BACK = (
    r"\W*(?:no wait|wait no|scratch that|never ?mind|or maybe|just kidding|actually,? (?:no|never|forget|don'?t))\b"
)
