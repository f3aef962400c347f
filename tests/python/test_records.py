import numpy as np
import pytest
from numpy.testing import assert_array_equal

import polyc


@pytest.fixture
def physics(kernels):
    return kernels.physics


@pytest.fixture
def bodies(physics):
    return np.array([physics.Body(1, [1, 2], 10.0), physics.Body(id=2, mass=20.0, at=(3, 4))])


def test_a_struct_has_the_dtype_of_its_c_layout(physics, bodies):
    assert physics.Body.dtype == np.dtype([("id", "u1"), ("at", "f4", 2), ("mass", "f8")], align=True)
    assert bodies.dtype == np.zeros(1, physics.Body).dtype


@pytest.mark.parametrize("form", ["value", "tuple", "dict"])
def test_a_struct_by_value(physics, bodies, form):
    fields = {"id": 0, "at": [5, 6], "mass": 0.5}
    other = {"value": physics.Body(**fields), "tuple": tuple(fields.values()), "dict": fields}[form]
    physics.absorb.run(other, bodies[::-1])
    assert bodies["at"].tolist() == [[1, 7], [3, 9]]
    assert bodies["mass"].tolist() == [10.5, 20.5]


def test_structs_as_bytes(physics, bodies, xp):
    raw = xp.put(physics.Body.to_bytes(bodies))
    assert tuple(raw.shape) == (2, 24)
    physics.absorb.run(bodies[0], raw)
    assert physics.Body.from_bytes(xp.get(raw))["mass"].tolist() == [20, 30]
    with pytest.raises(polyc.Error, match=r"`body` has the shape \(48,\), which must end with \(24,\)"):
        physics.absorb.run(bodies[0], raw.reshape(-1))


def test_a_field_is_a_strided_array(kernels, bodies):
    kernels.scale.run(bodies["at"][:, 0], 10.0, bodies["at"][:, 1])
    assert bodies["at"].tolist() == [[1, 10], [3, 30]]


@pytest.mark.parametrize(
    "dtype",
    [
        np.dtype([("id", "u1"), ("at", "f4", 2), ("mass", "f8")]),
        np.dtype([("id", "i1"), ("at", "f4", 2), ("mass", "f8")], align=True),
        np.dtype([("id", "u1"), ("to", "f4", 2), ("mass", "f8")], align=True),
        np.dtype("V24"),
    ],
)
def test_another_layout_is_refused(physics, bodies, dtype):
    with pytest.raises(polyc.Error, match=r"`body` has the dtype .* but must hold `Body`"):
        physics.absorb.run(bodies[0], np.zeros(2, dtype))


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ({"id": 1, "at": [1, 2]}, "`other` got no value for `mass`"),
        ({"id": 1, "at": [1, 2], "mass": 1, "size": 2}, "`other` has no field `size`"),
        ((256, [1, 2], 1), "`other.id` is 256"),
        ((1, [1], 1), "`other.at` has length 1"),
        ((1, [1, "2"], 1), r"`other.at\[1\]` is of type str"),
        (3.0, "`other` is 3.0, but `Body` takes"),
    ],
)
def test_a_wrong_field_is_named(physics, bodies, other, message):
    with pytest.raises(polyc.Error, match=message):
        physics.absorb.run(other, bodies)


def test_enums(physics, xp):
    shape, option = physics.Shape, physics["Option<f64>"]
    assert shape.dtype.names == ("tag", "payload")
    shapes = xp.put(shape.to_bytes(shape.array([shape.Square(3), shape.Empty(), shape.Board(width=2, height=0.25)])))
    areas = xp.zeros((3, option.size), np.uint8)
    physics.measure.run(shape.Board(7, 1.5), shapes, areas)

    areas, shapes = option.from_bytes(xp.get(areas)), shape.from_bytes(xp.get(shapes))
    assert option.None_.matches(areas).tolist() == [False, True, False]
    assert option.Some.view(areas)["0"][[0, 2]].tolist() == [9, 0.5]
    assert shapes["tag"].tolist() == [shape.Square.tag, shape.Board.tag, shape.Board.tag]
    assert shape.Board.view(shapes)["width"][1:].tolist() == [7, 2]


def test_an_array_of_an_enum_is_filled_through_a_case(physics, tmp_path):
    shapes, areas = np.zeros(4, physics.Shape.dtype), np.zeros(4, physics["Option<f64>"].dtype)
    shapes["tag"] = physics.Shape.Square.tag
    physics.Shape.Square.view(shapes)["0"] = np.arange(4)
    np.save(tmp_path / "shapes.npy", shapes)
    physics.measure.run(physics.Shape.Empty, np.load(tmp_path / "shapes.npy"), areas)
    assert_array_equal(physics["Option<f64>"].Some.view(areas)["0"], [0, 1, 4, 9])


def test_an_invalid_tag_faults(physics):
    shapes = np.zeros(1, physics.Shape.dtype)
    shapes["tag"] = 9
    with pytest.raises(polyc.Fault):
        physics.measure.run(physics.Shape.Empty, shapes, np.zeros(1, physics["Option<f64>"].dtype))


def test_a_scalar_holds_a_struct(physics, bodies, xp):
    body = polyc.Scalar(bodies[0], physics.Body, xp.device)
    physics.absorb.run(bodies[1], body)
    assert body.read()["mass"] == 30


def test_namesakes_are_found_through_their_kernels():
    program = polyc.compile("""
        mod a { #[derive(Clone, Copy)] pub struct P(pub u8); #[kernel] pub fn k(_p: P) {} }
        mod b { #[derive(Clone, Copy)] pub struct P(pub f64); #[kernel] pub fn k(_p: P) {} }""")
    assert not hasattr(program, "P")
    assert (program.a.P.size, program["b::k"].parameters["_p"].type.size) == (1, 8)


def test_odd_types():
    odd = polyc.compile("""
        #[derive(Clone, Copy)] #[repr(i16)] enum Sign { Minus = -1, Plus = 1 }
        #[kernel] fn k(_unit: (), sign: Sign, pair: (u8, f32), grid: [[i8; 2]; 2], _none: &(), out: &mut f32) {
            *out = sign as i16 as f32 * (pair.0 as f32 + pair.1 + grid[1][0] as f32);
        }""")
    assert (odd.Sign.dtype.names, odd.Sign.Minus.tag) == (("tag",), -1)
    out = np.zeros(2, np.float32)
    odd.k.run((), odd.Sign.Minus, (1, 0.5), np.array([[1, 2], [3, 4]]), np.zeros(2, odd["()"].dtype), out)
    assert out.tolist() == [-4.5, -4.5]


def test_an_enum_that_is_all_tag_may_be_plain_integers(xp):
    plain = polyc.compile("""
        #[derive(Clone, Copy)] enum Small { A, B }
        #[derive(Clone, Copy)] #[repr(i32)] enum Wide { A = -5, B = 5 }
        #[kernel] fn k(small: &Small, wide: &Wide, out: &mut i32) { *out = *small as i32 + *wide as i32; }""")
    for small in ([0, 1], [[0], [1]]):
        out = xp.zeros(2, np.int32)
        plain.k.run(xp.put(np.uint8(small)), xp.put(np.int32([5, -5])), out)
        assert xp.get(out).tolist() == [5, -4]
