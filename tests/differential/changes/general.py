"""Changes to the types, expressions and statements of a function."""

from differential.changes.rewrites import VARIABLE, Changes, after_a_use, nearby, one_of
from differential.generator.types import BOOL, FLOATS, INTEGERS

SCALARS = [str(ty) for ty in (*INTEGERS, *FLOATS, BOOL)]
STATEMENT = r"^ +(?:note\(|let |[var]\d+\b(?=.*;$))"
CHANGES: Changes = [
    (rf"(?<![\w.])({'|'.join(SCALARS)})\b", one_of(*SCALARS)),
    (r"\b(\d+)[iu](8|16|32|64|size)\b", one_of(r"\1", r"\1", r"\1.0", r"\1u8", r"\1i64", "true", "()")),
    (r"\b(Record|Choice|Tally|Left|Right|Set)\b(?! [{=])", one_of("Record", "Choice", "Tally")),
    (r"\b\d+([iu](?:8|16|32|64|size))\b", one_of(r"0\1", r"64\1", r"200\1", r"\1::MAX", r"\1::MIN")),
    (r"(?<=[\w)\]])\[\d\]", one_of("[1]", "[2]", "[3]", "[4]")),
    (r"\b(?:Choice|Kind|Load)::(\w+)(?= =>| if )", one_of(r"\1")),
    (VARIABLE, nearby(VARIABLE)),
    (VARIABLE, nearby(VARIABLE)),
    (r"'[lb]\d+\b(?!:)", nearby(r"'[lb]\d+")),
    (r"(?<!&)\bmut ", one_of("")),
    (r"&mut (?!self)", one_of("&", "")),
    (r"(?<!&)&(?=[\w(\[])(?!mut|self)", one_of("&mut ", "", "&&")),
    (r"\(\*(\w+)\)", one_of(r"\1", r"(**\1)", r"(&*\1)")),
    (r"\b(let (?:mut )?\w+): [\w<>]+ =", one_of(r"\1 =")),
    (r"\b(let (?:mut )?\w+: [\w<>]+) = [^{}\n]*;$", one_of(r"\1;")),
    (r"::<\w+>", one_of("")),
    (r"\(([\w.]+) as \w+\)", one_of(r"\1")),
    (r"(?<=[\w)]) (\+|-|\*|/|%|&|\^|<<|&&|\|\|) (?=[a-z(])", one_of(" + ", " & ", " >> ", " && ", " % ")),
    (r"\.m\d\b", one_of(".m0", ".m1", ".m2", ".m3")),
    (r"^ +[^{}\n]* => [^{}\n]*,\n", one_of("", r"\g<0>\g<0>")),
    (r"^( +)_ =>", one_of(r"\1_ if true =>")),
    (r"^ +[^{}\n]*;\n", one_of("", r"\g<0>\g<0>")),
    (r"^( +[^{}\n]*;\n)( +[^{}\n]*;\n)", one_of(r"\2\1")),
    (r"^( +[^{}\n]*[\w)])\n(?= *\})", one_of(r"\1;\n")),
    (r", log\)", one_of(")", ", log, log)", ", &*log)", ", { log })", ", &mut 0)")),
    (r"\b(\w+)\(([\w.]+), log\)", one_of(r"\1(log, \2)", r"\1(&\2, log)")),
    (r"\b(break|continue)\b", one_of("break", "continue")),
    (r"(move )?(\|\w+: [^|\n]*log: &mut u64\|)", one_of(r"move \2", r"\2")),
    (r"\bClone, Copy, ", one_of("Clone, ")),
    (r"\.open\(\)", one_of(".0", "")),
    (r"\.iter(_mut)?\(\)", one_of(".iter()", ".iter_mut()", ".into_iter()")),
    (r"(?<=[ \[(])[A-E](?= =>| \||\]\(| \})", one_of(*"ABC")),
    (STATEMENT, after_a_use("@ = @;", "drop(@);", "drop(&mut @);", "let @ = &@;", "(|| drop(&mut @))();")),
    (STATEMENT, after_a_use("@ = @;", "drop(&@);", "drop(&mut @);", "drop(move || drop(@));")),
    (rf"^( +let )(\w+)( = &(?:mut )?\(?\*?({VARIABLE})[^{{}}\n]*;)$", one_of(r"\g<0> drop(&\4);", r"\g<0> \4 = \4;")),
    (
        r"^ +note\((\w+), log\);$",
        one_of(r"let lent = &mut \1; \g<0> drop(lent);", r"let lent = &\1; \g<0> drop(lent);"),
    ),
]
