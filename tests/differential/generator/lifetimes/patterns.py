"""Patterns that copy, move and borrow the parts of a place."""

from differential.generator.lifetimes.body import ANYWHERE, Body, Place
from differential.generator.lifetimes.facts import require
from differential.generator.lifetimes.terms import WORD, Form, Term, reference


class Pattern:
    """Declares at least one variable, in the body's current block."""

    def __init__(self, body: Body, place: Place) -> None:
        self.body, self.dice = body, body.dice
        self.is_refutable = False
        self.mode = self.dice.choose([""] * 6 + ["&", "&mut "])
        """That of the reference to the place which is matched, and so the default binding mode."""
        if self.mode:
            require(body.can_lend(place, self.mode, body.region))
        else:
            require(body.can_match(place))
        before = len(body.variables)
        self.text = self._destructure(place)
        require(len(body.variables) > before)
        self.subject = body.lend(place, self.mode, body.region) if self.mode else place.text

    def _binding(self, place: Place) -> str:
        body, name = self.body, self.dice.name()
        mode = self.mode or self.dice.choose(["", "&", "&", "&mut ", "&mut "])
        if not mode and body.can_take(place):
            body.take(place)
            body.declare(name, place.type)
            return name
        if not mode or not body.can_lend(place, mode, body.region):
            return "_"
        body.lend(place, mode, body.region)
        body.declare(name, reference(body.region, place.type, mode))
        return name if self.mode else f"ref {mode[1:]}{name}"

    def _part(self, place: Place) -> str:
        if self.dice.chance(0.25):
            return "_"
        if self.dice.chance(0.7):
            return self._binding(place)
        inner = self._destructure(place)
        name = self._binding(place) if self.dice.chance(0.4) else "_"
        return inner if name == "_" else f"{name} @ {inner}"

    def _elements(self, place: Place) -> str:
        element, is_array = place.type.parts[0], place.type.form == Form.ARRAY
        length = int(place.type.name) if is_array else self.dice.between(1, 3)
        count = self.dice.between(1, length)
        front = self.dice.choose([0, count, self.dice.between(0, count)])
        back = count - front
        end = length if is_array else 0
        parts = [self._part(place.part(range(at, at + 1), element)) for at in [*range(front), *range(end - back, end)]]
        self.is_refutable |= not is_array
        if count == length and front == count and self.dice.chance(0.3):
            return f"[{', '.join(parts)}]"
        name = "_"
        if self.dice.chance(0.3) and is_array and count < length:
            name = self._binding(
                place.part(range(front, end - back), Term(Form.ARRAY, str(length - count), (element,)))
            )
        elif self.dice.chance(0.3) and not is_array and not back:
            name = self._binding(place.part(range(front, ANYWHERE.stop), place.type))
        parts.insert(front, ".." if name == "_" else f"{name} @ ..")
        return f"[{', '.join(parts)}]"

    def _destructure(self, place: Place) -> str:
        ty = place.type
        if not self.body.can_match(place):
            return "_"
        if ty.form in (Form.ARRAY, Form.SLICE):
            return self._elements(place)
        if ty.form == Form.TUPLE:
            return f"({', '.join(self._part(place.part(str(at), each)) for at, each in enumerate(ty.parts))})"
        if ty.form == Form.REFERENCE and not self.mode:
            return f"{ty.name}{self._destructure(place.target())}"
        if ty.form == Form.NAMED:
            cases = self.body.scope.world.cases(ty)
            case = self.dice.choose(cases)
            if len(cases) == 1 or self.body.is_free(place):
                self.is_refutable |= len(cases) > 1
                parts = [self._part(place.part(str(at), each)) for at, each in enumerate(case.fields)]
                return case.spell(case.path, parts)
        if ty == WORD and self.body.is_free(place) and self.dice.chance(0.3):
            self.body.read(place)
            self.is_refutable = True
            return "(3..)"
        return "_"
