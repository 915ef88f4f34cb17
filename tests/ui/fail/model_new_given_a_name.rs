use contract_runtime::Model;

fn main() {
    Model::new("openai/gpt-5.6");
}
