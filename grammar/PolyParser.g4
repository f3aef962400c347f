// The syntax of Poly, with the Rust that it refuses by name.
//
// Nearly every choice is made on one token, and the rest on a few. So SLL prediction is exact, no text is parsed
// twice, and an error is found at the first token that can't be right. Keep it so: no rule that ends in an optional
// part may be followed by a token which could also start that part.
parser grammar PolyParser;

options { tokenVocab = PolyLexer; }

file: itemList EOF;
close: Last? '}';

// Attributes

attribute: '#' '[' term ']';
innerAttribute: '#!' '[' term ']';
term
  : word ('::' word)* ('=' term | '(' terms? ')')?
  | '[' terms? ']'
  | String
  | Integer
  ;
terms: term (',' term)* ','?;
word: Name | 'crate' | 'self' | 'Self' | 'super' | 'unsafe' | 'true' | 'false';

// Items

itemList: (innerAttribute | listedItem)*;
listedItem: attribute* (item | UnknownMacro ';' | BraceMacro);
item
  : visibility? ( function | structItem | enumItem | enumsetItem | constItem | alias | traitItem | implItem | moduleItem
                | useItem | externBlock | externCrate | unionItem | MacroRules)
  ;
itemBody: '{' itemList close;
visibility: 'pub' ('(' ('crate' | 'self' | 'super' | 'in' path) ')')?;

function: qualifier* 'fn' Name generics? variants? parameters returnType? whereClause? (block | ';');
qualifier: Poly generics? | 'const' | 'unsafe' | Safe | 'async' | 'extern' String?;
variants: '[' (variant (',' variant)* ','?)? ']';
variant: Name genericArgs?;
parameters: '(' (parameter (',' parameter)* ','?)? ')';
// `&'a mut self` is read as a pattern.
parameter: attribute* (singlePattern (':' type)? | '...');
returnType: '->' type;

structItem: 'struct' Name generics? (tupleFields whereClause? ';' | whereClause? (namedFields | ';'));
unionItem: Union Name generics? whereClause? namedFields;
namedFields: '{' (namedField (',' namedField)* ','?)? close;
namedField: attribute* visibility? Name ':' type;
tupleFields: '(' (tupleField (',' tupleField)* ','?)? ')';
tupleField: attribute* visibility? type;

enumItem: 'enum' Name generics? whereClause? '{' (enumCase (',' enumCase)* ','?)? close;
enumCase: attribute* Name (tupleFields | namedFields)? ('=' expr)?;
enumsetItem: Enumset Name '=' members '{' (enumsetCase (',' enumsetCase)* ','?)? close;
enumsetCase: attribute* Name tupleFields? ('{' members close | '=' expr)?;
members: Name (',' Name)* ','?;

constItem: ('const' | (Safe | 'unsafe')? 'static' 'mut'?) (Name | '_') ':' type ('=' expr)? ';';
alias: 'type' Name generics? (':' bounds?)? whereClause? ('=' type whereClause?)? ';';
traitItem: 'unsafe'? 'trait' Name generics? (':' bounds?)? whereClause? itemBody;
implItem: 'unsafe'? 'impl' generics? type ('for' type)? whereClause? itemBody;
moduleItem: 'mod' Name (itemBody | ';');
externBlock: 'unsafe'? 'extern' String? itemBody;
externCrate: 'extern' 'crate' (Name | 'self') rename? ';';

useItem: 'use' useTree ';';
useTree: '::'? useBranch;
useBranch: segmentName ('::' useBranch | rename)? | '*' | '{' (useTree (',' useTree)* ','?)? close;
rename: 'as' (Name | '_');

// Generics

generics: '<' (genericParam (',' genericParam)* ','?)? closeAngle;
genericParam: attribute* ((Lifetime | Name) (':' bounds?)? | 'const' Name ':' type) ('=' (type | constArg))?;
whereClause: 'where' (predicate (',' predicate)* ','?)?;
predicate: (Lifetime | binder? type) ':' bounds?;
binder: 'for' generics;
bounds: bound ('+' bound)* '+'?;
bound: Lifetime | traitBound | '(' traitBound ')';
traitBound: '?'? binder? typePath;

openAngle: '<' | JointLt;
closeAngle: '>' | JointGt;
genericArgs: openAngle (genericArg (',' genericArg)* ','?)? closeAngle;
genericArg: Lifetime | constArg | type ('=' type | ':' bounds)?;
constArg: signedLiteral | block;

// Paths. In a type, `<` opens generic arguments; elsewhere only `::<` does.

path: (qualifiedType? '::')? segment ('::' segment)*;
segment: segmentName (Turbofish genericArgs)?;
typePath: (qualifiedType? '::')? typeSegment ('::' typeSegment)*;
typeSegment: segmentName (Turbofish? genericArgs | tupleType ('->' simpleType)?)?;
segmentName: Name | 'self' | 'Self' | 'super' | 'crate';
qualifiedType: openAngle type ('as' typePath)? closeAngle;

// Types. A simple type has no `+` outside brackets.

type: bareType | ('impl' | 'dyn') bounds;
simpleType: bareType | ('impl' | 'dyn') bound;
bareType: typePath | referenceType | tupleType | arrayType | pointerType | functionType | '!' | '_' | UnknownMacro;
referenceType: ('&' | JointAnd) Lifetime? 'mut'? simpleType;
tupleType: '(' (type (',' type)* ','?)? ')';
arrayType: '[' type (';' expr)? ']';
pointerType: '*' ('const' | 'mut') simpleType;
functionType: 'unsafe'? ('extern' String?)? 'fn' '(' (input (',' input)* ','?)? ')' ('->' simpleType)?;
input: type (':' type)?;

// Patterns

pattern: '|'? singlePattern ('|' singlePattern)*;
singlePattern
  : '_'
  | ('ref' 'mut'? | 'mut') (Name | 'self') ('@' singlePattern)?
  | referencePattern
  | path (tuplePattern | fieldPatterns | '@' singlePattern | rangeTail)?
  | signedLiteral rangeTail?
  | rangeTail
  | tuplePattern
  | slicePattern
  | UnknownMacro
  ;
// `&mut x` is a mutable reference, though `mut x` is a pattern too: the first reading wins.
referencePattern: ('&' | JointAnd) Lifetime? 'mut'? singlePattern;
rangeTail: range (signedLiteral | path)?;
tuplePattern: '(' (pattern (',' pattern)* ','?)? ')';
slicePattern: '[' (pattern (',' pattern)* ','?)? ']';
fieldPatterns: '{' (fieldPattern (',' fieldPattern)* ','?)? close;
fieldPattern: attribute* (Name (':' pattern)? | Integer ':' pattern | ('ref' 'mut'? | 'mut') Name | '..');

// Statements. One that starts with a block ends with that block, unless `.` or `?` follows.

block: '{' statementList close;
statementList: (innerAttribute | statement)*;
statement: ';' | attribute* (letStatement | item | plainExpr (';' | Last) | blockLike (continuation (';' | Last))?);
letStatement: 'let' pattern (':' type)? ('=' expr (LetElse block)?)? ';';
continuation: member postfix* rest?;

blockLike: block | keywordBlock;
keywordBlock
  : (Lifetime ':')? (loopExpr | whileExpr | forExpr)
  | Lifetime ':' block
  | ('unsafe' | 'const') block
  | ifExpr
  | matchExpr
  | polymatchExpr
  | BraceMacro
  ;
loopExpr: 'loop' block;
whileExpr: 'while' condition block;
forExpr: 'for' pattern 'in' condition block;
ifExpr: 'if' condition block ('else' (block | ifExpr))?;
matchExpr: 'match' condition '{' armList close;
polymatchExpr: 'polymatch' bareCondition? '{' armList close;
armList: arm*;
arm: attribute* pattern guard? '=>' (plainExpr (',' | Last) | blockLike (continuation (',' | Last) | ',')?);
guard: 'if' expr;

// Expressions are flat runs of operands and operators; src/front/syntax/tree/operators.cpp applies Rust's precedence.
// A run recurses to the right, so that closures and jumps, which take all that follows, need no special case.

expr: plainExpr | blockLike postfix* rest? | (attribute | letHead) expr;
plainExpr
  : (atom | path (fieldInits | macroCall)?) postfix* rest?
  | prefix expr
  | (range | jump) expr?
  | closureHead (expr | returnType block)
  ;
// `<` can't follow a cast, where it would open the type's generic arguments.
rest: lessOperator expr | otherRest;
otherRest: otherOperator expr | range expr? | cast otherRest?;

// The same again, for where `{` opens a body and not a struct literal. A bare condition doesn't start with `{`.
condition: bareCondition | block postfix* conditionRest?;
bareCondition
  : (atom | keywordBlock | path macroCall?) postfix* conditionRest?
  | (prefix | letHead) condition
  | (range | jump) bareCondition?
  | closureHead (condition | returnType block)
  ;
conditionRest: lessOperator condition | otherConditionRest;
otherConditionRest: otherOperator condition | range bareCondition? | cast otherConditionRest?;

prefix: '-' | '!' | '*' | ('&' | JointAnd) (Raw ('const' | 'mut') | 'mut')? | 'async';
jump: 'return' | 'break' Lifetime?;
letHead: 'let' pattern '=';
closureHead: 'move'? ('|' | JointOr) (closureParam (',' closureParam)* ','?)? ('|' | JointOr);
closureParam: attribute* singlePattern (':' type)?;

lessOperator: '<' | JointLt '<';
otherOperator
  : '+' | '-' | '*' | '/' | '%' | '^' | '&' | '|' | '==' | '!=' | '<=' | '>' | '=' | OperatorEq
  | JointAnd '&' | JointOr '|' | JointGt ('>' | '=' | JointGt '=')
  ;
range: '..' | '..=' | '...';
cast: 'as' simpleType;

postfix: member | selector? arguments | '[' expr ']';
member: '.' (Name (Turbofish genericArgs)? | Integer | 'await') | '?';
selector: Selector '[' expr ']';
arguments: '(' (expr (',' expr)* ','?)? ')';

atom: literal | arguments | array | '_' | 'continue' Lifetime? | UnknownMacro;
literal: Integer | Float | String | Character | 'true' | 'false';
signedLiteral: '-'? literal;
array: '[' (expr (';' expr | (',' expr)* ','?))? ']';
fieldInits: '{' (fieldInit (',' fieldInit)* ','?)? close;
fieldInit: attribute* (Name (':' expr)? | Integer ':' expr | '..' expr?);

// A macro's brackets or braces reach the parser as parentheses.
macroCall: MacroBang arguments | MatchesBang '(' expr ',' pattern guard? ','? ')';
