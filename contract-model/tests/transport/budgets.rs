//! The ledger of a `Budget`, on paused time.

use std::sync::Arc;

use contract_model::{
    Budget, Delivery, ErrorKind, Model, Prices, Reply, Request, SendOptions, Usage,
};
use futures_util::future::join_all;
use futures_util::poll;
use tokio::time::{Instant, sleep, timeout};

use crate::{Fake, fault, millis, request, seconds};

/// A model that counts 300 tokens in, three times our estimate, and from 20 to 100 out.
fn counting() -> Model {
    Model::from_fn(|_| async {
        sleep(millis(fastrand::u64(500..1500))).await;
        Ok(Reply::from("Hi.").with_usage(Usage::new(300, fastrand::u64(20..=100))))
    })
}

async fn send(model: &Model, max_tokens: Option<u32>, budgets: &[&Budget]) -> Delivery {
    let mut request: Request = request(&"word".repeat(100));
    request.max_tokens = max_tokens;
    let mut options = SendOptions::default();
    options.budgets = budgets.iter().copied().cloned().collect();
    model.send(&Arc::new(request), options).await
}

fn kind(delivery: &Delivery) -> Option<ErrorKind> {
    delivery.reply.as_ref().err().map(contract_model::ModelError::kind)
}

#[tokio::test(start_paused = true)]
async fn a_thousand_calls_at_once_end_near_the_cap() {
    fastrand::seed(1);
    for max_tokens in [Some(100), Some(4000), None] {
        for cap in [10_000, 200_000] {
            let (model, budget) = (counting(), Budget::new().tokens(cap));
            let all = join_all((0..1000).map(async |_| send(&model, max_tokens, &[&budget]).await));
            let all = all.await;

            let spent = budget.spent().usage;
            assert!(spent.total().abs_diff(cap) < cap / 20, "{spent:?} of {cap}, {max_tokens:?}");
            assert_eq!(all.iter().map(|it| it.usage).sum::<Usage>(), spent);
            assert!(all.iter().filter_map(kind).all(|kind| kind == ErrorKind::Budget));
        }
    }
}

#[tokio::test(start_paused = true)]
async fn money_is_capped_at_the_prices_of_the_model_that_answers() {
    fastrand::seed(2);
    let down = Fake::failing(fault(ErrorKind::Quota)).model.with_prices(Prices::new(900.0, 900.0));
    let prices = Prices::new(2.0, 10.0);
    let (model, budget) = (down.or(counting().with_prices(prices)), Budget::new().cost(0.5));
    let one = send(&model, Some(100), &[&budget]).await;
    assert_eq!(one.cost, Some(prices.cost(one.usage)));

    join_all((0..1000).map(async |_| send(&model, Some(100), &[&budget]).await)).await;
    assert!((0.475..=0.5).contains(&budget.spent().cost), "{budget:?}");
}

#[tokio::test(start_paused = true)]
async fn a_cap_on_money_needs_valid_prices_on_every_fallback() {
    let priced = || counting().with_prices(Prices::new(1.0, 1.0));
    for model in
        [counting(), priced().or(counting()), counting().with_prices(Prices::new(f64::NAN, 1.0))]
    {
        assert_eq!(
            kind(&send(&model, None, &[&Budget::new().cost(9.0)]).await),
            Some(ErrorKind::Config)
        );
    }
}

#[test]
fn the_cache_has_prices_of_its_own() {
    let mut usage = Usage::new(4_000_000, 1_000_000);
    (usage.cached, usage.cache_write) = (1_000_000, 2_000_000);
    let prices = Prices::new(4.0, 10.0);
    assert!((prices.cost(usage) - 28.0).abs() < 1e-9);
    assert!((prices.cache_read(1.0).cache_write(8.0).cost(usage) - 31.0).abs() < 1e-9);
}

#[tokio::test(start_paused = true)]
async fn budgets_in_any_order_and_an_unpolled_call_block_nobody() {
    let (model, a, b) = (counting(), Budget::new().tokens(15_000), Budget::new().tokens(15_000));
    let both = [&a, &b];
    let mut held = Box::pin(send(&model, Some(14_000), &both));
    assert!(poll!(&mut held).is_pending());

    let call = async |n: usize| send(&model, Some(3000), &[both[n % 2], both[1 - n % 2], &a]).await;
    let all = timeout(seconds(60), join_all((0..20).map(call))).await.unwrap();
    assert!(all.iter().all(|it| it.reply.is_ok()));
    assert_eq!((a.spent().usage.input, b.spent().usage.input), (6300, 6300));
}

#[tokio::test(start_paused = true)]
async fn a_dropped_call_is_charged_only_if_it_was_sent() {
    let (model, budget) = (Fake::healthy(seconds(9)).model.with_concurrency(1), Budget::new());
    let three = join_all((0..3).map(async |_| send(&model, None, &[&budget]).await));
    timeout(seconds(1), three).await.unwrap_err();
    assert_eq!(budget.spent().usage, Usage::new(100, 0));
}

#[tokio::test(start_paused = true)]
async fn a_request_that_cannot_fit_is_not_sent() {
    let fake = Fake::healthy(seconds(1));
    let delivery = send(&fake.model, Some(500), &[&Budget::new().tokens(550)]).await;
    assert_eq!((kind(&delivery), fake.requests()), (Some(ErrorKind::Budget), 0));
}

#[tokio::test(start_paused = true)]
async fn past_the_time_a_call_times_out() {
    let (fake, budget) = (Fake::healthy(seconds(9)), Budget::new().time(seconds(4)));
    for _ in 0..2 {
        assert_eq!(kind(&send(&fake.model, None, &[&budget]).await), Some(ErrorKind::Timeout));
        assert_eq!((Some(Instant::now()), fake.requests()), (budget.deadline(), 1));
    }
}
