import pytest

WALK = """\
#[kernel]
fn walk(x: &mut f32) {
    while *x < 100.0 {
        *x += x.sin().exp();
    }
}
"""


async def test_hints_say_what_the_plan_does_and_why_not(editor):
    buffer = editor.open(WALK)
    on_kernel, on_loop = await buffer.ask("inlayHint", range=buffer.range_of(WALK))
    assert (on_kernel.position.line, on_loop.position.line) == (1, 2)
    assert "refill" in on_kernel.label and "**frame**" in on_kernel.tooltip.value
    assert on_loop.label == "refilled" and "instructions a round" in on_loop.tooltip.value

    buffer.replace("#[kernel]", '#[kernel(schedule = "split")]')
    assert "100.0 {«lanes idle: the schedule `split` says in order»" in await buffer.hinted()
    buffer.replace("while *x < 100.0", "for _ in 0..100")
    assert "«" not in await buffer.hinted()


async def test_a_shared_line_has_a_hint_for_each_outcome(editor):
    others = "#[kernel]\nfn again(x: &mut f32) { walk(x) }\n"
    others += '#[kernel(schedule = "merged")]\nfn plain(x: &mut f32) { walk(x) }\n'
    buffer = editor.open(WALK + others)
    hints = await buffer.ask("inlayHint", range=buffer.range_of("while *x < 100.0 {"))
    idle, refilled = (hint.tooltip.value for hint in hints)
    assert "`plain`" in idle and "`walk`" not in idle
    assert "`walk`" in refilled and "`again`" in refilled


async def test_a_kernel_that_cannot_be_cut_is_warned_of(editor):
    buffer = editor.open(WALK.replace("#[kernel]", '#[kernel(schedule = "refill")]'))
    assert await buffer.diagnostics() == []
    buffer.replace("while *x < 100.0", "for _ in 0..100")
    assert [each.code for each in await buffer.diagnostics()] == ["W0802"]


@pytest.mark.parametrize(
    ("attribute", "offered", "not_offered"),
    [
        ("#[kernel(§)]", "schedule fp block grain slots", "refill"),
        ("#[kernel(T = [f32, f64],\n  sl§", "slots", "f32"),
        ("#[kernel(schedule = §)]", '"auto" "refill" "pool"', '"fast" grain'),
        ('#[kernel(block = 64, schedule = "re§")]', "refill regroup", '"refill"'),
        ("#[kernel(block = §)]", "", "grain"),
        ("// #[kernel(§", "", "grain"),
        ("#[kernel(block = 64)] const A: (u8, u8) = (1, §);", "", "grain"),
    ],
)
async def test_completion_of_options(editor, attribute, offered, not_offered):
    buffer = editor.open(WALK.replace("#[kernel]", attribute))
    labels = {item.label for item in (await buffer.ask_at("completion")).items}
    assert labels >= set(offered.split()) and labels.isdisjoint(not_offered.split())


async def test_hover_on_options(editor):
    buffer = editor.open(WALK.replace("#[kernel]", '#[kernel(schedule = "pool", slots = 512)]'))
    assert "the cells in a block's pool" in await buffer.hover("sl§ots")
    assert '"refill" | "pool"' in await buffer.hover('"po§ol"')


async def test_a_plain_walk_of_a_row_is_offered_its_parallel_form(editor):
    text = "use poly::par::*;\n#[kernel]\nfn total(#[row] x: &[f32], out: &mut f32) {\n    *out = x.iter().sum();\n}\n"
    buffer = editor.open(text)
    (hint,) = await buffer.ask("inlayHint", range=buffer.range_of("*out = x.iter().sum();"))
    assert hint.label == "one thread walks `x`"
    assert "`x.par_iter().sum()`" in hint.tooltip.value and "rounds differently" in hint.tooltip.value

    buffer.replace("x.iter()", "x.par_iter()")
    assert "one thread walks" not in await buffer.hinted()


TOTAL = """\
fn larger(a: u32, b: u32) -> u32 { a.max(b) }

#[kernel(block = 64)]
fn total(x: &u32, #[reduce(larger)] top: &mut u32, #[sum] all: &mut u32) { (*top, *all) = (*x, *x); }
"""


async def test_the_attributes_of_parameters_are_offered_and_explained(editor):
    buffer = editor.open(TOTAL)
    assert "starts as zero" in await buffer.hover("#[s§um]")
    assert "fn larger" in await buffer.hover("(lar§ger)")
    buffer = editor.open(TOTAL.replace("#[sum]", "#[§"))
    labels = {item.label for item in (await buffer.ask_at("completion")).items}
    assert labels == {"row", "sum", "min", "max", "reduce", "append"}
