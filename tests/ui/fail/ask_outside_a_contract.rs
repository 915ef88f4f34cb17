use contract_runtime::Result;

async fn count() -> Result<u8> {
    contract_runtime::ask!("Count.").await
}

fn main() {}
