use contract_runtime::contract;

struct Qa;

#[contract]
impl Qa {
    fn new() -> Self {
        Self
    }
}

fn main() {}
