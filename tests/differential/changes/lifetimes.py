"""Changes to lifetimes, bounds, patterns and the order of statements, in declarations as well as in bodies."""

import random
import re
from collections.abc import Iterator

from differential.changes.rewrites import VARIABLE, Changes, Rewrite, nearby, one_of

NAMED = r"'[a-fxy]\b"
LIFETIME = r"'(?:[a-fxy_]|static)\b"
DATA = r"(?<!struct )(?<!enum )\b[SE]\d+\b"
TRAIT = r"Tr\d+\b(?:<[^<>]*>|(?!<))"
GOAL = rf"(?:for<'x> )?(?:{LIFETIME}|Copy|{TRAIT})"
LINE = r"^ +(?:let |sum = |drop\(|\**[va]\d).*;\n"
BLOCK = r"^(?P<indent> +)(?:\{|if .*|for .*|match .*)\n(?:(?P=indent) .*\n)*(?P=indent)\}\n"
ELEMENT = r"(?:ref (?:mut )?)?v\d+(?: @ \.\.)?|_|\.\."
PATTERN = r"(?<=let )(?!mut |v\d+[: ](?!@)).*? = |^ +(?!_ ).* =>"
IMPL = r"^ {4}impl.*\n(?: {5}.*\n)*"
SIGNATURE = r"^ +fn .*"
DECLARATION = r"^ +(?:impl|trait|type|struct|enum|const|static)\b.*"
LIST_OF_GENERICS = r"\b(?:impl|for|(?:fn|struct|enum|trait|type) \w+)<"


def _lines_in_scope(match: re.Match[str]) -> Iterator[tuple[str, bool]]:
    """From the match's own line backwards, each with whether it opens a block around the match."""
    indent = 99
    for line in reversed(match.string[: match.string.find("\n", match.start())].splitlines()):
        if (depth := len(line) - len(line.lstrip())) <= indent:
            yield line, depth < indent
            indent = depth


def _some_lifetime(source: random.Random, match: re.Match[str]) -> str:
    own, *outer = (line for line, is_around in _lines_in_scope(match) if is_around)
    names = [*re.findall(NAMED, own), *re.findall(r"'[a-f]\b", "".join(outer))]
    return source.choice(["'static", *dict.fromkeys(names)])


def _some_variable(source: random.Random, match: re.Match[str]) -> str:
    """Those that were used last are likelier."""
    names: list[str] = []
    for line, is_around in list(_lines_in_scope(match))[1:]:
        if is_around or line.endswith(";"):
            names += re.findall(rf"{VARIABLE}|\bself\b", line.partition("(if let")[0])
        if is_around and " fn " in line:
            break
    return source.choice(names[: source.choice([3, 9])] or ["sum"])


def _filled(*templates: str) -> Rewrite:
    """Each `#` is some lifetime in scope, and `$` is one variable."""

    def rewrite(source: random.Random, match: re.Match[str]) -> str:
        template = re.sub("#", lambda _: _some_lifetime(source, match), source.choice(templates))
        return match.expand(template.replace("$", _some_variable(source, match)))

    return rewrite


def _inside(pattern: str, rewrite: Rewrite) -> Rewrite:
    def inner(source: random.Random, match: re.Match[str]) -> str:
        found = list(re.compile(pattern).finditer(match.string, *match.span()))
        if not found:
            return match[0]
        part, text = source.choice(found), match.string
        return text[match.start() : part.start()] + rewrite(source, part) + text[part.end() : match.end()]

    return inner


def _another_lifetime(source: random.Random, match: re.Match[str]) -> str:
    before = match.string[match.string.rfind("\n", 0, match.start()) : match.start()]
    if re.search(rf"{LIST_OF_GENERICS}([^<>()]*, )?$", before):
        return match[0]
    return "'_" if source.random() < 0.08 else _some_lifetime(source, match)


def _rename_uses(source: random.Random, match: re.Match[str]) -> str:
    """All the uses of one lifetime, from some point to the end of the line."""
    return match[0].replace(match[1], _some_lifetime(source, match))


def _quantify(source: random.Random, match: re.Match[str]) -> str:
    """A bound that held for one lifetime must hold for all."""
    return "for<'z> " + match[0].replace(source.choice(re.findall(LIFETIME, match[0]) or ["'z"]), "'z")


def _unquantify(source: random.Random, match: re.Match[str]) -> str:
    return match[1].replace("'x", _some_lifetime(source, match).replace("'x", "'static"))


def _add_bound(source: random.Random, match: re.Match[str]) -> str:
    subject = source.choice([_some_lifetime(source, match)] * 3 + re.findall(r"\b(?:[TUF]|Self)\b", match[0]))
    goal = _some_lifetime(source, match)
    if subject in "TUF" and source.random() < 0.3:
        goal = source.choice(["Copy", "Send", *re.findall(TRAIT, match.string)])
    return f"{match[1]}{',' if ' where ' in match[1] else ' where'} {subject}: {goal}{match[2]}"


def _new_lifetime(source: random.Random, match: re.Match[str]) -> str:
    """Declares one, and may use it on that line or the next."""
    uses = list(re.finditer(rf"(?<=&){LIFETIME}", match[3]))
    at = source.choice(uses).span() if uses else None
    rest = match[3][: at[0]] + "'g" + match[3][at[1] :] if at else match[3]
    return f"{match[1]}<'g{', ' if match[2] else '>'}{rest}"


def _rearrange(source: random.Random, match: re.Match[str]) -> str:
    elements = match[0][1:-1].split(", ")
    moved = elements.pop(source.randrange(len(elements))) if source.random() < 0.7 else "_"
    elements.insert(source.randint(0, len(elements)), moved)
    return f"[{', '.join(elements[:: source.choice([1, -1])])}]"


def _swap(_: random.Random, match: re.Match[str]) -> str:
    """Unless the second needs a variable of the first."""
    declared = re.findall(VARIABLE, match[1].partition(" = ")[0]) if "let " in match[1] else []
    return match[0] if set(declared) & set(re.findall(VARIABLE, match[2])) else match[2] + match[1]


def _borrow_constant(source: random.Random, match: re.Match[str]) -> str:
    """Under another name, so that its uses stay as they are."""
    kind, mode = source.choice(["const", "const", "static", "fn"]), source.choice(["&", "&", "&", "&mut "])
    ty, value = f"&'static {mode[1:]}{match[2]}", mode + source.choice([match[1], match[3]])
    return match[0] + (f" fn lent() -> {ty} {{ {value} }}" if kind == "fn" else f" {kind} LENT: {ty} = {value};")


def _uses(form: str) -> Rewrite:
    statements = "$ = $;", "*$ = *$;", "drop($);", "drop(&mut $);", "drop(&$);", "drop(move || drop($));"
    return _filled(*(form.format(each) for each in statements))


# A change that is listed several times is that much likelier.
LIFETIMES: Changes = [
    *[(LIFETIME, _another_lifetime)] * 3,
    *[(SIGNATURE, _inside(LIFETIME, _another_lifetime))] * 4,
    *[(DECLARATION, _inside(LIFETIME, _another_lifetime))] * 4,
    (r"::<.*", _inside(LIFETIME, _another_lifetime)),
    (rf"(?<=&)({NAMED}).*", _rename_uses),
    (rf"({LIFETIME}), ({LIFETIME})", one_of(r"\2, \1")),
    (rf"&{LIFETIME} ", one_of("&")),
    *[(r"(?:(?<=: )|(?<=<)|(?<=as )|(?<=-> ))&(?=[\[(umSEOATU])", _filled("&# "))] * 2,
    (rf"(?<=\d)<{LIFETIME}(, {LIFETIME})*>(?!\()", one_of("")),
    (rf"(?<!fn )(?:\bg\d+|{DATA}|Tr\d+)(?=\(|::[gK]| \{{ m)", _filled(r"\g<0>::<#>")),
    (r"\b(impl(?! Fn)|fn g\d+)(<?)(.*\n.*)", _new_lifetime),
]
BOUNDS: Changes = [
    *[(r"^( +(?:fn|impl|trait|enum)\b.*?)( \{$|;$)", _add_bound)] * 3,
    (rf"({LIST_OF_GENERICS}[^()\n]*?(?:{NAMED}|[TU])): {GOAL}(?=[,>])", one_of(r"\1")),
    (rf" \+ {GOAL}", one_of("")),
    (r" where [^,\n]*?(?= \{$|;$)|(?<= where )[^,(<\n]*, ", one_of("")),
    (rf" where .*?({NAMED}): ({LIFETIME})", _inside(rf"({NAMED}): ({LIFETIME})", one_of(r"\2: \1"))),
    (r"^( +type Out\d+)(?:: .*)?;", _filled(r"\1;", r"\1: #;", r"\1: #;", r"\1: Copy + #;")),
    (r": Sized\b", _filled(": Sized + #")),
    (r"(?<=[<, ][TUF]): ", _filled(": # + ")),
    *[(r"(?<!'[xy]> )(?<!'[xy]> F: )\bFn\w*\(.*?\) -> .*?(?=>\(|\) ->| \{$|;$)", _quantify)] * 2,
    (r"(?<!'x> U: )(?:(?<=U: )|(?<=\+ ))Tr\d+<[^<>]*>", _quantify),
    (r"for<'x> (.*)", _unquantify),
    (r"\bFn(Mut|Once)?\(", one_of("Fn(", "FnMut(", "FnOnce(")),
]
NAMES: Changes = [
    *[(IMPL, _inside(rf"(?<!for ){DATA}(?:(?:::)?<[^<>]*>)?(?=\(| \{{ m|::K)", one_of("Self")))] * 3,
    (r"^ {8}fn .*", _inside(rf"{DATA}<[^<>]*>", one_of("Self"))),
    (r"(?<=[ (])g\d+(?=\))", nearby(r"\bg\d+\b")),
    *[(r"^ +(?!fn ).* = .*", _inside(rf"{VARIABLE}(?!.* = )|(?<=&)\d+u64", _filled("$", "$", "sum")))] * 2,
    (r"^ {4}const (C\d+): (.*) = (.*);$", _borrow_constant),
    (r"(?<=\w)\[0\]", one_of("[2]")),
    (r"#\[derive.*", one_of("")),
]
MODES: Changes = [
    (rf"&({LIFETIME} )?mut ", one_of(r"&\1")),
    (r"&(?=[*va])", one_of("&mut ", "&*")),
    (r"(?<=[ (])(move )?\|(?=v|\|)", one_of("|", "move |")),
    *[(r"\bref (mut )?", one_of("ref ", "ref mut ", "ref mut ", ""))] * 2,
    (PATTERN, _inside(r"(?<!ref )(?<!mut )\b(v\d+|_)\b(?! @)", one_of(r"v0 @ \1", r"ref v0 @ \1", r"ref mut v0 @ \1"))),
    *[(PATTERN, _inside(rf"\[(?:{ELEMENT})(?:, (?:{ELEMENT}))*\]", _rearrange))] * 3,
    (r"(?: if .*)? =>(?= \{)", _uses(" if {{ {} true }} =>")),
]
STATEMENTS: Changes = [
    (r"^ +(?:drop\(|\**[va]\d).*;\n", one_of("", r"\g<0>\g<0>")),
    *[(rf"({LINE})({LINE})", _swap)] * 2,
    (rf"({LINE})({BLOCK})", _swap),
    (r"^( +let (?:mut )?(v\d+).*;)\n( +let (?:mut )?v\d+(?:: .*?)?) = (.*\2\b.*);$", one_of(r"\3 = { \1 \4 };")),
    *[(LINE, _uses(r"{} \g<0>"))] * 3,
]
CHANGES: Changes = [*LIFETIMES, *BOUNDS, *NAMES, *MODES, *STATEMENTS]
