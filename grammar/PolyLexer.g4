// The words of Poly. They are Rust's, and include some that the compiler only recognises in order to refuse them.
lexer grammar PolyLexer;

// A token's neighbours can give it a finer kind (src/front/syntax/lex/refine.cpp), which keeps the parser to short lookahead.
tokens {
  // The first character of `>>`, `>=`, `>>=`, `<<`, `&&` or `||`. These are split, as they may be two tokens.
  JointGt, JointLt, JointAnd, JointOr,
  // `::` before `<`, and before `[`.
  Turbofish, Selector,
  // `else` after anything but `}`, where it can only belong to a `let`.
  LetElse,
  // An empty token before every `}`. It ends a block's tail or the last arm, as `;` and `,` end the others.
  Last,
  // Names that are keywords only where they begin an item, and `raw` in `&raw const`.
  Poly, Enumset, Union, Safe, Raw,
  // The `!` of `matches!`, and of a built-in macro whose arguments are all expressions.
  MatchesBang, MacroBang,
  // The whole of a macro that Poly lacks: a definition, a call in braces, any other call.
  MacroRules, BraceMacro, UnknownMacro,
  // Text that has been reported already. No rule accepts it.
  Invalid
}

// Every keyword stands between `As` and `Reserved`: `is_keyword` tests for that.
As: 'as';
Async: 'async';
Await: 'await';
Break: 'break';
Const: 'const';
Continue: 'continue';
Crate: 'crate';
Dyn: 'dyn';
Else: 'else';
Enum: 'enum';
Extern: 'extern';
False: 'false';
Fn: 'fn';
For: 'for';
If: 'if';
Impl: 'impl';
In: 'in';
Let: 'let';
Loop: 'loop';
Match: 'match';
Mod: 'mod';
Move: 'move';
Mut: 'mut';
Polymatch: 'polymatch';
Pub: 'pub';
Ref: 'ref';
Return: 'return';
SelfValue: 'self';
SelfType: 'Self';
Static: 'static';
Struct: 'struct';
Super: 'super';
Trait: 'trait';
True: 'true';
Type: 'type';
Unsafe: 'unsafe';
Use: 'use';
Where: 'where';
While: 'while';
Reserved
  : 'abstract' | 'become' | 'box' | 'do' | 'final' | 'macro' | 'override' | 'priv' | 'try' | 'typeof' | 'unsized'
  | 'virtual' | 'yield'
  ;

Underscore: '_';
Name: 'r#'? NameStart NamePart*;
Lifetime: '\'' 'r#'? NameStart NamePart*;

// `1.` is joined from two tokens, since `1.max(2)` and `1..2` begin with an integer. `t.0.1` is taken apart.
Float: Digits ('.' Digits Exponent? | Exponent) (NameStart NamePart*)?;
Integer: [0-9] NamePart*;
Character: 'b'? '\'' (~['\\\r\n] | '\\' ~[\r\n] [0-9a-fA-F_{}]* | NamePart+) '\'';
String: [bc]? '"' StringPart* '"';
// src/front/syntax/lex/scan.cpp finds its end, and makes it one of the two beside it. A rule that counts `#` is slow.
RawStringStart: [bc]? 'r' '#'* '"';
UnclosedString: [bc]? '"' StringPart* '\\'? EOF;

OpenParen: '(';
CloseParen: ')';
OpenBracket: '[';
CloseBracket: ']';
OpenBrace: '{';
CloseBrace: '}';
Comma: ',';
Semicolon: ';';
Colon: ':';
PathSeparator: '::';
Arrow: '->';
FatArrow: '=>';
Dot: '.';
DotDot: '..';
DotDotEq: '..=';
Ellipsis: '...';
Pound: '#';
InnerPound: '#!';
Question: '?';
At: '@';
Dollar: '$';
Bang: '!';
Plus: '+';
Minus: '-';
Star: '*';
Slash: '/';
Percent: '%';
Caret: '^';
And: '&';
Or: '|';
Eq: '=';
EqEq: '==';
NotEq: '!=';
Lt: '<';
LtEq: '<=';
Gt: '>';
OperatorEq: ([+\-*/%^&|] | '<<') '=';
Joined: '>>' | '>=' | '>>=' | '<<' | '&&' | '||';

Whitespace: [ \t\r\n\u000B\u000C\u0085\u200E\u200F\u2028\u2029\uFEFF]+ -> skip;
LineComment: '//' ~[\n]* -> channel(HIDDEN);
OpenComment: '/*' -> channel(HIDDEN), pushMode(BlockComment);
Unknown: .;

// Unicode's identifier characters, rounded out to whole blocks: the exact sets take ANTLR 8 ms to load at every start.
fragment NameStart
  : [a-zA-Z_\u00AA\u00B5\u00BA\u00C0-\u00D6\u00D8-\u00F6\u00F8-\u02FF\u0370-\u037D\u037F-\u167F\u1681-\u1FFF]
  | [\u2071\u207F\u2090-\u209C\u2102-\u2188\u2C00-\u2DFF\u3005-\u3007\u3021-\u303C\u3041-\uD7FF\uF900-\uFDFF]
  | [\uFE70-\uFEFC\uFF21-\uFF3A\uFF41-\uFF5A\uFF66-\uFFDC\u{10000}-\u{1EFFF}\u{20000}-\u{3FFFD}]
  ;
fragment NamePart
  : NameStart
  | [0-9\u00B7\u0300-\u036F\u200C\u200D\u203F\u2040\u2054\u20D0-\u20F0\uFE00-\uFE0F\uFE20-\uFE2F\uFF10-\uFF19\uFF3F]
  ;
fragment Digits: [0-9] [0-9_]*;
fragment Exponent: [eE] [+\-]? '_'* Digits;
fragment StringPart: ~["\\] | '\\' .;

mode BlockComment;

NestedComment: '/*' -> type(OpenComment), channel(HIDDEN), pushMode(BlockComment);
CloseComment: '*/' -> channel(HIDDEN), popMode;
CommentText: (~[*/]+ | .) -> skip;
