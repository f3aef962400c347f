// What the mutator writes in place of a phrase: the corners of the language that tests seldom combine.
#pragma once

#include <string_view>

#include "grammar/symbols.h"

namespace polyc::fuzz {

/// In a form, `$$` is the phrase that it replaces. `$e`, `$t`, `$p`, `$s` and `$n` are an expression, a type, a
/// pattern, a statement and a name from the same program. The forms are separated by `~`.
constexpr std::string_view forms_of(syntax::Rule rule) {
  using enum syntax::Rule;
  switch (rule) {
    case expr:
      return "($$)~{ $$ }~*&($$)~&($$)~&mut ($$)~*($$)~-($$)~!($$)~($$,).0~[$$][0]~[$$; 2][1]~(|| $$)()~"
             "(move || $$)()~(|x| x)($$)~(|$p| $$)($e)~const { $$ }~unsafe { $$ }~loop { break $$ }~"
             "'a: { break 'a $$ }~{ $s $$ }~{ let x = $$; x }~{ let x; x = $$; x }~{ $e; $$ }~"
             "if true { $$ } else { $e }~if false { return } else { $$ }~if let $p = ($e) { $$ } else { loop {} }~"
             "match ($$) { x => x }~match ($e) { $p => $$, _ => panic!() }~match ($$) {}~"
             "match () { _ if { $e; false } => todo!(), _ => $$ }~polymatch { _ => $$ }~"
             "polymatch { $n => $$, _ => $e }~polymatch ($$) { (_, x) => x }~Some($$).unwrap()~Some($$)?~"
             "($$).clone()~($$).into()~($$).$n~($$).$n()~($$)[$e]~($$)[..]~($$)($e)~($$) as $t~($$) as _~"
             "($$) + $e~($$) == $e~($$) << $e~($$) / 0~($$) && $e~($$)..$e~($$) = $e~($$) += $e~$n($$)~$n::[$e]($$)~"
             "$n::[_]($$)~$n::<$t>($$)~$n { $n: $$ }~$n { ..$$ }~<$t>::$n~<$t as $n>::$n~matches!($$, $p)~"
             "return~return $$~break~continue~loop {}~panic!()~panic!(\"{:?}\", $$)~unreachable!()~"
             "Default::default()~size_of::<$t>()~()~[]~[$$; 0]~None~_~..~self~Self~$n~$n::$n";
    case literal:
      return "0~1~2~-1~31~32~64~255~256~65536~2147483647~4294967296~18446744073709551615~"
             "340282366920938463463374607431768211456~0u8~1usize~1i64~0.0~1e39~0.5f64~true~false~'a'~b'a'~\"\"~\"{}\"";
    case type:
    case simpleType:
      return "u8~i8~u32~i32~i64~usize~f16~f32~f64~bool~char~str~()~!~_~Self~$n~&$$~&mut $$~&'static $$~&'a $$~[$$]~"
             "&[$$]~[$$; 0]~[$$; 3]~[$$; $e]~[$$; 1 << 40]~[$$; _]~($$,)~($$, $t)~Option<$$>~Result<$$, $t>~"
             "$n<$$>~$n<{ $e }>~$n::$n~Self::$n~<$$>::$n~<$$ as $n>::$n~<$$ as Iterator>::Item~impl Copy~impl $n~"
             "impl Fn($t) -> $$~impl Iterator<Item = $$>~fn($t) -> $$~Scalar<$$>~AtomicU32~Space";
    case pattern:
    case singlePattern:
      return "_~..~$n~mut $n~ref $n~ref mut $n~$n @ ($$)~&($$)~&mut ($$)~($$)~($$ | $$)~($$ | $p)~($$, ..)~($$, $p)~"
             "[$$, ..]~[x @ .., $$]~[]~()~Some($$)~$n($$)~$n(..)~$n { .. }~$n { $n: $$, .. }~$n::$n~0~0..~..=0~"
             "1..=0~$n..$n~1.5~true";
    case statement:
      return "{ $$ }~$$ $$~if true { $$ }~if false { $$ }~loop { $$ break; }~while ($e) { $$ }~"
             "for _ in 0..2 { $$ }~for $p in ($e) { $$ }~#[unroll] for _ in 0..2 { $$ }~(|| { $$ })();~"
             "let _ = move || { $$ };~const { $$ };~'a: { $$ break 'a; }~polymatch { $n => { $$ } _ => {} }~"
             "return; $$~loop {} $$~let $p = $e; $$~let $p: $t; $$~let $p = ($e) else { panic!() }; $$~_ = $e; $$~"
             "($n, _) = ($e, $e); $$~drop($n); $$~assert_eq!($e, $e); $$~println!(\"{}\", $e); $$~"
             "const C: $t = $e; $$~fn $n() { $$ }~struct $n; $$~type $n = $t; $$~use $n::*; $$~#[cfg(test)] $$";
    case listedItem:
      return "mod m { use super::*; $$ } use m::*;~#[derive(Clone, Copy, Debug, Default, PartialEq)] $$~"
             "#[derive(PartialEq, Eq, PartialOrd, Ord)] $$~#[kernel] $$~#[test] $$~#[export] $$~#[repr(u8)] $$~"
             "#[repr(C)] $$~#[inline(never)] $$~impl $t { $$ }~impl<T> $n for T { $$ }~trait $n { $$ }~"
             "unsafe extern \"cuda\" { $$ }~$$ const $n: $t = $e;~$$ static $n: $t = $e;~$$ type $n = $t;~"
             "$$ struct $n<T = $t>(T);~$$ enum $n {}~$$ enum $n { A = $e, B($t) }~$$ enumset $n = $n { $n { $n } }~"
             "$$ use $n::$n as $n;~$$ impl $n for $t {}~$$ impl Copy for $t {}~$$ fn f(x: $t) -> $t { $e }~"
             "$$ #[kernel] fn k(x: $t, out: &mut $t) {}~$$ #[kernel] fn k(out: &mut u8) { let _ = $e; }";
    case function: return "const $$~unsafe $$~poly $$";
    case parameter: return "self~&self~&mut self~self: $t~#[row] $$~$$, $p: $t";
    case parameters: return "<T>$$~<'a>$$~<const N: usize>$$~<T: $n>$$~[A, B]$$~[]$$~$$ where $t: $n~$$ -> $t";
    case genericParam: return "'a, $$~$$, T~$$, const N: $t~$$ = $t~$n: $n~$n: ?Sized";
    case genericArg: return "_~'static~0~{ $e }~$$, $t~$n = $$~$n: $n";
    case bound: return "Copy~Sized~'static~$n~$n<$t>~$$ + $n~FnOnce($t) -> $t~core::ops::Add<Output = $t>";
    case otherOperator: return "+~-~*~/~%~^~&~|~==~!=~<=~>~>>~<<~&&~||~=~+=~<<=~/=";
    case segmentName: return "$n~$n~$n~Self~self~super~crate~$$::<$t>~$$::$n";
    default: return {};
  }
}

}  // namespace polyc::fuzz
