// Follows an expansion. For each line of standard input, which has a program's position and its cells' rows of input,
// prints a line with every cell's result, or `fault`.
fn serve(row: usize, kernels: &[fn(&[u64], &mut u8, &mut u64)]) {
    std::panic::set_hook(Box::new(|_| {}));
    for line in std::io::stdin().lines() {
        let words: Vec<u64> = line.unwrap().split_whitespace().map(|word| word.parse().unwrap()).collect();
        let kernel = kernels[words[0] as usize];
        for input in words[1..].chunks(row) {
            let cell = || {
                let mut out = 0;
                kernel(input, &mut 0, &mut out);
                out
            };
            match std::panic::catch_unwind(cell) {
                Ok(out) => print!("{out} "),
                Err(_) => print!("fault "),
            }
        }
        println!();
    }
}
