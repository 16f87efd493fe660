"""The small words that hold an English sentence together."""

from librarian.search.conditions import END

THINGS = "(?:ones?|repos?|repositor(?:y|ies)|projects?|results?|stuff|things?)"
SOFTWARE = "(?:tools?|librar(?:y|ies)|libs?|apps?|packages?|programs?|software|utilit(?:y|ies)|frameworks?|options?)"
NOT = (
    "(?:i'm |i am )?not(?: (?:looking for|a fan of|fond of|keen on|into))?|no|never|nothing|none|neither|nor"
    "|without|w/o|except|excluding|exclude|avoid(?:ing)?|minus|unless"
    "|besides|(?:(?:in )?(?:some|any)thing )?other than|rather than|(?:apart|aside|(?:stay|keep) away) from"
    "|free of(?! charge| cost)|(?:anything|everything|all|(?:in )?any language) but"
    "|(?:is|are|was|were|has|have|does|should|must|wo|ca)n'?t|(?<!you )don'?t|cannot"
    "|i (?:hate|dislike|(?:don'?t|do not) (?:like|want|need|know|use)|can'?t (?:stand|use))"
    "|i(?:'d| would) (?:rather|prefer) not(?: to)?|(?:i'm |i am )?(?:sick|tired) of"
)
# No name and no subject goes on past one of these.
STOP = (
    f"(?:{NOT}|and|or|but|with|for|in|on|to|that|which|by|from|like|unlike|vs\\.?(?! code)|versus|is|are|has|have"
    "|an?|the|my|i|i've|this|these|those|it|them|some|only|just|please|instead|too|either|under|over|above|below|at"
    "|having|that's|it's|does|do|should|must|would|will|between|about|around"
    "|written|made|built|using|since|more|less|fewer|still|actively|(?:un)?maintained|updated|created|tagged|licen[sc]ed"
    f"|alternatives?|replacements?|because|if|so|when|as|now|anymore){END}"
)
# What may follow a word that could also begin a subject, as "active" does in "active directory".
ALONE = rf"(?= ?(?:$|[,.:;!?)]| -\w| \w+:\S)| {STOP}| (?:{THINGS}|{SOFTWARE}|excluded){END})"


def listed(item: str) -> str:
    """One, or several as in "a, b or c"."""
    return rf"{item}(?:(?:,? (?:or|nor|and|and/or) (?:in )?|, ?|/){item})*"
