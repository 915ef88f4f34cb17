//! Time for a whole call, and for a whole job.

use std::time::Duration;

use contract_runtime::{Budget, CallExt, ErrorKind, Model, Policy, Result, contract};
use tokio::time::{Instant, sleep};

const SECOND: Duration = Duration::from_secs(1);

fn slow() -> Model {
    Model::from_fn(|_| async {
        sleep(Duration::from_millis(950)).await;
        Ok("1")
    })
}

/// Count.
#[contract]
async fn count() -> Result<u8>;

/// Count.
#[contract(timeout = 1)]
async fn thrice() -> Result<u8> {
    Ok(ask!().await? + count().await? + ask!().await?)
}

#[tokio::test(start_paused = true)]
async fn a_call_site_s_timeout_is_for_the_whole_call_and_the_attribute_s_for_each_ask() {
    assert_eq!(thrice().using(slow()).await.unwrap(), 3);

    let started = Instant::now();
    let error = thrice().using(slow()).with_policy(Policy::new().timeout(1)).await.unwrap_err();
    assert_eq!((error.kind(), started.elapsed()), (ErrorKind::Timeout, SECOND));
}

#[tokio::test(start_paused = true)]
async fn a_body_may_still_make_up_for_the_call_site_s_timeout() {
    /// Count.
    #[contract]
    async fn or_cached() -> Result<u8> {
        if let Ok(answer) = ask!().await {
            return Ok(answer);
        }
        sleep(SECOND).await;
        Ok(0)
    }
    let policy = Policy::new().timeout(0.5);
    assert_eq!(or_cached().using(slow()).with_policy(policy).await.unwrap(), 0);
}

#[tokio::test(start_paused = true)]
async fn a_budget_s_time_ends_whatever_a_contract_is_waiting_for() {
    /// Count.
    #[contract]
    async fn stuck() -> anyhow::Result<u8> {
        std::future::pending::<()>().await;
        Ok(ask!().await?)
    }

    let (started, budget) = (Instant::now(), Budget::new().time(SECOND));
    let job = async { tokio::join!(stuck(), thrice()) };
    let (stuck, asking) = job.using(slow()).within(&budget).await;
    let stuck = stuck.unwrap_err().downcast::<contract_runtime::Error>().unwrap();
    assert_eq!([stuck.kind(), asking.unwrap_err().kind()], [ErrorKind::Timeout; 2]);
    assert_eq!(started.elapsed(), SECOND);

    let late = count().using(slow()).within(&budget).await.unwrap_err();
    assert_eq!((late.kind(), started.elapsed()), (ErrorKind::Timeout, SECOND));
}
