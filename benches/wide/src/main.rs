//! CPU time of whole calls on a scripted model, at a usual size and at ten times that.

mod interfaces;

use anyhow::{Result, ensure};
use contract_runtime::{CallExt, Contract, Model, Recording, Statistics};
use cpu_time::ProcessTime;
use schemars::{JsonSchema, Schema, json_schema};
use seq_macro::seq;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

seq!(N in 0..20 {
    #[derive(Default, Serialize, Deserialize, JsonSchema)]
    struct Fields20 { #(field~N: u32,)* }
});
seq!(N in 0..200 {
    #[derive(Default, Serialize, Deserialize, JsonSchema)]
    struct Fields200 { #(field~N: u32,)* }
});
seq!(N in 0..100 {
    #[derive(Deserialize, JsonSchema)]
    enum Variants100 { #(Label~N,)* }
});
seq!(N in 0..1000 {
    #[derive(Deserialize, JsonSchema)]
    enum Variants1000 { #(Label~N,)* }
});

/// The least CPU time of five rounds, in microseconds for one run.
async fn time<R>(mut run: impl AsyncFnMut() -> Result<R>) -> Result<f64> {
    let mut least = f64::INFINITY;
    for _ in 0..5 {
        let (started, mut runs) = (ProcessTime::now(), 0);
        while started.elapsed().as_millis() < 20 {
            for _ in 0..=runs {
                std::hint::black_box(run().await?);
            }
            runs += runs + 1;
        }
        least = least.min(started.elapsed().as_secs_f64() * 1e6 / f64::from(runs));
    }
    Ok(least)
}

async fn through_each_interface<T>(case: &str, text: &str, replies: &[String]) -> Result<()>
where
    T: DeserializeOwned + JsonSchema,
{
    print!("| {case} |");
    for interface in interfaces::ALL {
        print!(" {:.1} |", time(async || interface.call::<T>(text, replies).await).await?);
    }
    println!();
    Ok(())
}

async fn derived_types() -> Result<()> {
    println!("| µs for one call | Attribute | Impl block | Builder | Stream | After a tool call |");
    println!("|---|---|---|---|---|---|");
    let one = |value: Value| [value.to_string()];
    for (case, lines) in [("100 kB argument", 2_000), ("1 MB argument", 20_000)] {
        let text = "<p>Sold \"as is\", 12 × €3, see </b> for terms.\n".repeat(lines);
        through_each_interface::<u32>(case, &text, &one(json!(1))).await?;
    }
    through_each_interface::<Fields20>("20 fields", "", &one(json!(Fields20::default()))).await?;
    through_each_interface::<Fields200>("200 fields", "", &one(json!(Fields200::default())))
        .await?;
    through_each_interface::<Variants100>("100 variants", "", &one(json!("label_99"))).await?;
    through_each_interface::<Variants1000>("1,000 variants", "", &one(json!("label_999"))).await?;
    for (size, count) in [("1,000", 1_000), ("10,000", 10_000)] {
        let replies = [json!(vec![-1; count]).to_string(), json!(vec![1; count]).to_string()];
        through_each_interface::<Vec<u32>>(&format!("{size} violations"), "", &replies).await?;
    }
    for (size, count) in [("1,000", 1_000), ("10,000", 10_000)] {
        let items = (0..count).map(|n| if n == 17 { -1 } else { n }).collect();
        let replies = [Value::to_string(&items), json!({"/17": 17}).to_string()];
        through_each_interface::<Vec<u32>>(&format!("A patch to {size} items"), "", &replies)
            .await?;
    }
    Ok(())
}

/// With a schema that was seen before, and with a new one for each call.
async fn run_time_schema(case: &str, mut schema: Schema, answer: Value) -> Result<()> {
    let model = Model::from_fn(move |_| std::future::ready(Ok(answer.to_string())));
    let ask = async |schema: &Schema| {
        Ok(Contract::<Value>::new("Extract it.").schema(schema).model(&model).ask().await?)
    };
    let seen = time(async || ask(&schema).await).await?;
    let mut tenants = 0..;
    let new = time(async || {
        schema.insert("$comment".into(), format!("{:?}", tenants.next()).into());
        ask(&schema).await
    });
    println!("| {case} | {seen:.1} | {:.1} |", new.await?);
    Ok(())
}

async fn run_time_schemas() -> Result<()> {
    println!("\n| µs for one call | Schema seen before | New schema |\n|---|---|---|");
    for count in [20, 200] {
        let fields = |value: Value| -> Map<_, _> {
            (0..count).map(|n| (format!("field{n}"), value.clone())).collect()
        };
        let properties = fields(json!({"type": "integer", "minimum": 0}));
        let schema = json_schema!({"type": "object", "properties": properties});
        run_time_schema(&format!("{count} fields"), schema, fields(json!(1)).into()).await?;
    }
    for count in [100, 1000] {
        let labels: Vec<_> = (0..count).map(|n| format!("label {n}")).collect();
        let schema = json_schema!({"enum": labels});
        run_time_schema(&format!("{count} labels"), schema, json!("label 7")).await?;
    }
    Ok(())
}

async fn recordings() -> Result<()> {
    println!(
        "\n| µs for each exchange | Record | Open | Replay, with statistics |\n|---|---|---|---|"
    );
    let model = Model::from_fn(|_| async { Ok("7") });
    let ask = |row: u32| Contract::<u32>::new("Count them.").input("row", &row).model(&model).ask();
    for count in [10_000, 100_000] {
        let file = tempfile::NamedTempFile::new()?;
        let each = |started: ProcessTime| started.elapsed().as_secs_f64() * 1e6 / f64::from(count);

        let (recording, started) = (Recording::resume(&file)?, ProcessTime::now());
        for row in 0..count {
            ask(row).recorded(&recording).await?;
        }
        let (record, started) = (each(started), ProcessTime::now());
        let replay = Recording::replay(&file)?;
        let (open, started) = (each(started), ProcessTime::now());
        let mut statistics = Statistics::new();
        for row in (0..count).rev() {
            let (answer, report) = ask(row).recorded(&replay).with_report().await;
            ensure!(answer? == 7);
            statistics.add(&report);
        }
        println!("| {count} exchanges | {record:.1} | {open:.1} | {:.1} |", each(started));
    }
    Ok(())
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    derived_types().await?;
    run_time_schemas().await?;
    recordings().await
}
