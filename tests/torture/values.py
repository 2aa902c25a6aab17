"""Arguments for any tool, made from its schema: mostly sensible, so that the odd one gets deep."""

_WORDS = [
    "needle",
    "haystack",
    "檢查",
    "Part 7",
    "step",
    "find the needle",
    "# Title\nbody\n",
    "e",
    "a.*e",
    "\n",
]
_PIECES = [
    *_WORDS,
    *["", " ", "\t", "\r", "\r\n", "\0", "\x01", "\x1b[2J", "\x7f", "\x85", "\u2028", "\ufeff", "\u202e"],
    *[
        "\ud800",
        "\udfff",
        "\ud7ff",
        "\uffff",
        "\U0010ffff",
        "😀",
        "e\u0301",
        "\u0344",
        "İ",
        "ß",
        "ﷺ",
        "²",
        "٣",
    ],
    *[
        "/",
        "//",
        ".",
        "..",
        "./",
        "@",
        "@other",
        "@~ann/",
        "~",
        "\\",
        "work/",
        "plan.md",
        "%",
        "_",
        "$",
        "{{x}}",
    ],
    *['"', "'", "`", "*", "(", ")", "[", "]", "{9}", "{1000}", "|", "^", "?", "+", "-", ":", " OR ", "NEAR("],
    *["(?i)", "(?s)", "(?P<n>", r"\b", r"\C", r"\pL", r"\Q", r"\z", r"\1", "(a*)*", ".*", "[^a]"],
    *["#", "## ", "---\n", "```", "<!--", "- [ ] ", "> ", "\n\n---\n<!--- block start --->\n"],
]
_LENGTHS = [80, 127, 128, 129, 199, 499, 505, 512, 513, 999, 1999, 2000, 2001, 7000, 23_999, 30_000]
_NUMBERS = [
    0,
    -1,
    49,
    600,
    601,
    1800,
    10**5,
    2**31,
    2**53 - 1,
    2**53,
    2**63 - 1,
    2**63,
    -(2**63) - 1,
    10**400,
]
_MISFITS = [
    *[
        None,
        True,
        False,
        0,
        -1,
        1.5,
        1e308,
        2**64,
        "",
        "0",
        "-1",
        "true",
        "null",
        "1e9",
        "9" * 4000,
        "9" * 5000,
    ],
    *[
        [],
        [1],
        ["a"] * 9000,
        {},
        {"$ne": None},
        {"\0": 1},
        {"x" * 30_000: 1},
        "{",
        "[" * 5000,
        '{"start": NaN}',
    ],
]


def odd_text(random):
    text = "".join(random.choices(_PIECES, k=random.choice([1, 1, 2, 3, 6])))
    if text and random.random() < 0.35:
        length = random.choice(_LENGTHS)
        return (text * length)[:length]
    return text


def odd_number(random):
    return random.choice(_NUMBERS)


def padded(random, text):
    """Much longer, but the same once it is tidied."""
    return random.choice([" " * 30_000 + text, text + "\n" * 30_000, "./" * 15_000 + text])


def mangled(random, text):
    cut = random.randint(0, len(text))
    return text[:cut] + random.choice(_PIECES) + text[cut + random.randint(0, 2) :]


def extremes(schema, given):
    """The values that each parameter gets, whatever chance does. `given` is one that is sensible."""
    match schema["type"]:
        case "string":
            spoilt = [given + ending for ending in ("\0", "\ud800", "😀" * 9000, " " * 30_000)]
            return ["", *spoilt, "./" * 15_000 + given + "?"]
        case "integer" | "number":
            return [-1, 0, 2**53 - 1, 2**63]
        case "object":
            fields = schema["properties"]
            return [given | {name: odd} for name in fields for odd in extremes(fields[name], "")]
    return []


def sensible(random, schema, known, *wanted):
    fields, share = schema.get("properties", {}), random.choice([0.1, 0.25, 0.5])
    needed = [*schema.get("required", ()), *wanted]
    chosen = [name for name in fields if name in needed or random.random() < share]
    return _without_wait({name: _sensible(random, name, fields[name], known) for name in chosen})


def varied(random, schema, known, given):
    """The same arguments but for one or two, which are often odd."""
    fields, given = schema.get("properties", {}), dict(given)
    for name in random.sample(list(fields), min(random.choice([1, 1, 2]), len(fields))):
        given[name] = random.choice([_odd, _odd, _sensible])(random, name, fields[name], known)
    if random.random() < 0.02:
        # The SDK's client cannot send a surrogate in a name.
        given[odd_text(random).encode(errors="replace").decode()] = 1
    return _without_wait(given)


def _without_wait(given):
    """A wait that is allowed would be no hang."""
    return given | {"wait_seconds": 0} if given.get("wait_seconds") in range(1, 601) else given


def _sensible(random, name, schema, known):
    if "enum" in schema:
        return random.choice(schema["enum"])
    match schema["type"]:
        case "string":
            return random.choice(known.get(name, _WORDS))
        case "integer" | "number":
            return schema.get("minimum", 1) + random.choice([0, 0, 1, 1, 2, 5])
        case "boolean":
            return random.random() < 0.6
        case "array":
            return [_sensible(random, name, schema["items"], known) for _ in range(random.randint(0, 3))]
    return sensible(random, schema, known)


def _odd(random, name, schema, known):
    if random.random() < 0.15:
        return random.choice(_MISFITS)
    match schema["type"]:
        case "string":
            roll = random.random()
            if roll < 0.1:
                return random.choice(random.choice(list(known.values())))
            if roll < 0.45:
                return random.choice([mangled, padded])(random, _sensible(random, name, schema, known))
            return odd_text(random)
        case "integer" | "number":
            return odd_number(random)
        case "object":
            return varied(random, schema, known, sensible(random, schema, known))
    return _sensible(random, name, schema, known)
