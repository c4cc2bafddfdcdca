"""What a word is, and what only looks like one, as regular expressions.

The map's page runs these same patterns. So they keep to what the regex package and JavaScript's
`v` mode read alike: no flags, and no \\w, \\d, \\s or \\b.
"""


def _any_case(words: str) -> str:
    letters = (f"[{each}{each.upper()}]" if each.isalpha() else each for each in words)
    return f"(?:{''.join(letters).replace(' ', '|')})"


_UNSPACED = r"[[\p{sc=Hani}\p{sc=Hira}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}]&&[\p{L}\p{Nl}]]"
_KATAKANA = r"[\p{sc=Kana}ー]"
_HANGUL = "[가-힣]"
_LETTER = rf"[\p{{L}}--{_UNSPACED}--{_KATAKANA}--{_HANGUL}]"
_START = rf"[a-zA-Z0-9\p{{Nd}}{_LETTER}]"
_INSIDE = rf"[a-zA-Z0-9\p{{Nd}}\p{{M}}\u200c\u200d{_LETTER}]"
_BEGINS, _ENDS = f"(?<!{_INSIDE})", f"(?!{_INSIDE})"

_TAGS = _any_case(
    "a b i p s u br em hr li ol td th tr ul h[1-6] big div img pre sub sup body code font head "
    "html span small table tbody thead title center strong blockquote"
)
_ATTRIBUTES = r"(?:[ \t\r\n]+[A-Za-z:\-]+){1,3}=[^<>\x00]*"
_TAG = rf"<(?:{_TAGS}|\/?[A-Za-z][A-Za-z0-9:\-]*(?: ?\/|{_ATTRIBUTES})|[\/!][^<> \x00]+)>"
_COMMENT = r"<![^<>\x00]*>"
_PATH = rf'[[!-~{_INSIDE}]--[<>"]]*'
_NAME = rf"[{_INSIDE}_\-]"
_HOST = rf"{_NAME}{{1,63}}(?:\.{_NAME}{{1,63}}){{0,9}}"
# Any other two letters, such as it or py, end a host only after two dots or before a path.
_OTHER_DOMAINS = (
    "app dev int xyz info biz uucp arpa bitnet ai ar au br ca ch cn co cz de dk es eu fi fr gr hk "
    "hu ie il io jp kr ly mx nl nz pl pt ro ru se sg tr tv tw ua uk za"
).replace(" ", "|")
_DOMAINS = f"{_any_case('com org net edu gov mil')}|{_OTHER_DOMAINS}|{_OTHER_DOMAINS.upper()}"
_FRAMEWORK = _any_case("asp ado vb")
_ADDRESS = "|".join(
    [
        rf"(?:[A-Za-z]{{2,12}}:\/\/|www\.(?=[a-z0-9]|{_NAME}+\.[a-z])|mailto:(?={_INSIDE})){_PATH}",
        rf"[{_NAME}.+%$!=']{{1,100}}@(?={_INSIDE}{{3}}|{_NAME}+\.{_INSIDE}){_HOST}",
        rf"(?<!{_INSIDE}[.!\-])(?:{_HOST}!{_HOST}!{_INSIDE}{_PATH}"  # A bang path.
        rf"|(?!{_FRAMEWORK}\.){_HOST}\.(?:{_DOMAINS}|[a-z]{{2}}(?=\/)"
        rf"|(?<={_NAME}\.{_NAME}{{2,63}}\.)[a-z]{{2}})(?!\.?{_INSIDE}|[_\-]{_INSIDE})"
        rf"(?:[\/:?]{_PATH})?)",
    ]
)
_HANDLE = rf"{_BEGINS}@[{_INSIDE}{_HANGUL}_]+(?:[.\-]{_NAME}+)*"

# English possessives, and the cases that Turkish puts after a name.
_SUFFIX = (
    rf"'(?:[sS]|(?<={_INSIDE}{{2}}')(?:n?[ıiuü]n|[yn]?[aeıiuü]|n?[dt][ae](?:n|ki)?|y?l[ae]"
    rf"|l[ıiuü]|[dt][ıiuü]r|l[ae]r{_INSIDE}*)){_ENDS}"
)
# The articles and pronouns that French, Italian and Catalan join to the next word.
_ELIDED = _any_case(
    "c d j l m n s t qu jusqu lorsqu puisqu quelqu un all coll dall dell nell sull quell quest"
)
_VOWELS = "aeiouyhàáâéèêíîòóôúœ"
_ELISION = rf"{_ELIDED}'(?=[{_VOWELS}{_VOWELS.upper()}])"
# A hyphen holds only a short part: e-mail, Wi-Fi, USB-C, top-up and COVID-19, but not stir-fry.
_SHORT_HEAD = rf"(?<!{_INSIDE}-)[A-Za-z]{{1,2}}-(?={_START})"
_SHORT_TAIL = rf"-(?:[0-9]+[A-Za-z]?|(?:[A-Za-z]|{_any_case('in on up fi')})(?!-{_START})){_ENDS}"
_JOINER = (
    rf"_+|(?<=[lL])·(?=[lL])|(?<=[0-9])\.(?=[0-9])|(?!{_SUFFIX})'(?<={_INSIDE}')(?={_LETTER})"
    r'|"(?<=\p{sc=Hebr}")(?=\p{sc=Hebr}(?!\p{sc=Hebr}{2}))'
)
_SPACED = (
    rf"(?:{_SHORT_HEAD})?{_START}{_INSIDE}*(?:(?:{_JOINER}){_START}{_INSIDE}*)*"
    rf"(?:(?<![0-9])(?:{_SHORT_TAIL}|\+\+(?!{_LETTER})|\+(?![+{_INSIDE}])"
    rf"|\.{_any_case('js net')}{_ENDS})|(?<={_BEGINS}[0-9])-[dD]{_ENDS})?"
)
_SIGNED = "|".join(
    [
        rf"{_LETTER}(?:\.{_LETTER})+(?:\.(?!{_LETTER}{_ENDS})|{_ENDS})",  # U.S.
        rf"[A-Z]\.[0-9]{{2}}{_INSIDE}*",  # H.264
        rf"{_LETTER}\.(?!{_any_case('js')})",  # An initial.
        rf"[A-Za-z]#(?!{_LETTER})",
        rf"(?:[A-Za-z]{{1,2}}&[A-Za-z]{{1,2}}|(?<!\/)[A-Za-z]\/[A-Za-z](?!\/)){_ENDS}",  # AT&T, I/O
    ]
)

# Korean particles. Most have one form after a vowel and another after a consonant, and those that
# also end many short nouns need two syllables before them.
_OPEN = f"[{''.join(map(chr, range(ord('가'), ord('힣'), 28)))}]"
_PARTICLE = (
    f"(?:(?<!{_OPEN})(?:이|은|을|으로|이나|이랑|이라|입니다)|는|를|에서|에게|에|한테|까지|부터|처럼|보다"
    f"|(?<![^{_HANGUL}]{_HANGUL}|^{_HANGUL})(?:(?<!{_OPEN})과|(?<={_OPEN})[가와랑]|[로의도만들]))"
)
_PARTICLES = f"{_PARTICLE}{{1,3}}(?!{_HANGUL})"
_KOREAN = f"{_HANGUL}+?(?={_PARTICLE}(?:[는도의만은이을])?(?!{_HANGUL})|(?!{_HANGUL}))"

_PICTURE = r"\p{Extended_Pictographic}[\ufe0f\p{Emoji_Modifier}]*"
_EMOJI = rf"{_PICTURE}(?:\u200d{_PICTURE})*|\p{{Regional_Indicator}}{{2}}"

# Applied in order to a text, before it is normalised.
TIDYING = [
    (r"[‘’ʼ´׳]", "'"),
    ("״|[“”]", '"'),
    ("[‐‑]", "-"),
    (r"[\p{Default_Ignorable_Code_Point}--[\u200b-\u200d\ufe0f]]", ""),
    # Or NFKC would join the letters of ™, or a footnote's number, to their word.
    (
        r"[©®™]|[[\p{So}\p{Sc}\p{No}]"
        r"--[\p{Extended_Pictographic}\p{Regional_Indicator}\p{Radical}$₀-₉]]",
        "*",
    ),
]
APOSTROPHE = r"(?:`|\\')(?<=[A-Za-z](?:`|\\'))(?=(?:[dmst]|ll|re|ve)(?![A-Za-z`]))"  # won`t
ENTITY = "&(?:amp;)*(#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6}|[A-Za-z][A-Za-z0-9]{1,30});"

_NO_WORD = (
    rf"(?={_NAME}{{1,63}}[.:@!+%$='][{_NAME}\/]){_BEGINS}(?={_START})(?:{_ADDRESS})"
    rf"|{_TAG}|{_COMMENT}|{_HANDLE}|(?='){_SUFFIX}(?<={_INSIDE}'{_INSIDE}+)"
    rf"|(?={_HANGUL})(?<=[{_HANGUL}{_INSIDE}]){_PARTICLES}"
)
# A word, a run of an unspaced script or the end of a sentence.
_WORD = (
    rf"(?={_START}{_INSIDE}*[.#&\/'])(?:{_SIGNED}|{_ELISION})"
    rf"|(?:{_BEGINS}#(?={_LETTER}{_INSIDE}))?{_SPACED}"
    rf"|{_BEGINS}\.{_any_case('net')}{_ENDS}|[\x00\n.!?:。؟।]"
    rf"|(?:{_UNSPACED}\p{{M}}*)+|{_KATAKANA}{{2,}}|{_KOREAN}|{_EMOJI}"
)
_MARK = rf"[^ \-]|(?<= ) |(?<!{_INSIDE})-|-(?!{_START})"
# Every character but a lone space or hyphen between words is in some match.
TOKEN = f"{_NO_WORD}|({_WORD})|{_MARK}"
# The same for Python, as the captures of one match, during which other threads can run. The
# commonest cases come first.
_INERT = r"(),;>\[\\\]^`{|}~*"
ALL_TOKENS = (
    rf"(?|([a-zA-Z0-9]++(?=[\x00 <?{_INERT}])|\x00)|[$%={_INERT}]++()"
    rf"|({_LETTER}{{2}}{_INSIDE}*+(?=[\x00 ,;)]|'s\x00|\.\x00))"
    rf"|(?:{_NO_WORD})()|({_WORD})|(?:{_MARK})()|[ \-]){{1,20000}}+"
).replace(_OPEN, r"\p{Hangul_Syllable_Type=LV}")  # JavaScript lacks it. It compiles much sooner.
SENTENCE_ENDS = "\n.!?:。؟।"
UNSPACED = _UNSPACED
CHARACTER = r"\P{M}\p{M}*"
# Words that say too little for a map: numbers, initials, elisions and most single letters.
MINOR = rf"[\p{{Nd}}._]+|[{_LETTER}--[B-HJ-NP-TV-XZ]]|{_LETTER}\.|{_LETTER}+'"

# Applied in order to words in lower case.
SIGNS = [("-", ""), (r"#(?=[^\n])", ""), (r"\.(?<=(?:^|[\n.])[^\n.0-9]\.)(?![a-z]{2})", "")]
TURKISH = [("I", "ı"), ("'[^\n]+", "")]  # Before that; the second for any suffix of a name.
# And then, if they are not ASCII, to their decomposed letters.
MARKS = [
    (r"[\u0640\u200c\u200d\ufe0f\p{Emoji_Modifier}]", ""),
    (r"\p{M}(?<=[\p{sc=Grek}\p{sc=Hebr}\p{sc=Arab}]\p{M}{1,9})", ""),
    (r"\u0307(?<=i\u0307)|\u0308(?<=е\u0308)|\u0301(?<=[аеиоуыэюяі]\u0301)", ""),
    (r"\u0326", "\u0327"),  # Romanian's ș and ț, which are often typed with a cedilla.
]
LETTERS = dict(zip("ßςٱىیکة", ["ss", *"σاييكه"], strict=True))
# And last, composed again. A noun can end as a particle does, so all its forms lose that ending.
ENDINGS = f"(?={_HANGUL})(?<={_HANGUL}){_PARTICLES}"
