use contract_runtime::contract;

#[contract]
struct Qa;

const STILL_THERE: Qa = Qa;

fn main() {}
