//! Signature Version 4 for Bedrock.

use std::time::{Duration, SystemTime};

use anyhow::Result;
use aws_credential_types::Credentials;
use aws_credential_types::provider::{ProvideCredentials, SharedCredentialsProvider};
use aws_sigv4::http_request::{SignableBody, SignableRequest, SigningSettings, sign};
use aws_sigv4::sign::v4::SigningParams;
use contract_runtime::model::AuthRequest;
use tokio::sync::Mutex;

/// How long before their end credentials are renewed.
const MARGIN: Duration = Duration::from_secs(120);

pub struct Signer {
    provider: SharedCredentialsProvider,
    region: String,
    /// AWS keeps its cache in its service clients, so a bare provider would fetch for each request.
    cached: Mutex<Option<Credentials>>,
}

impl Signer {
    pub fn new(provider: SharedCredentialsProvider, region: &str) -> Self {
        Self { provider, region: region.into(), cached: Mutex::new(None) }
    }

    /// The headers that sign this request, as it will be sent.
    pub async fn headers(&self, request: &AuthRequest) -> Result<Vec<(String, String)>> {
        let identity = self.credentials(request.follows_401()).await?.into();
        let parameters = SigningParams::builder()
            .identity(&identity)
            .region(&self.region)
            .name("bedrock")
            .time(SystemTime::now())
            .settings(SigningSettings::default())
            .build()?;
        let body = SignableBody::Bytes(request.body());
        let signable =
            SignableRequest::new(request.method(), request.url(), std::iter::empty(), body)?;
        let (signed, _) = sign(signable, &parameters.into())?.into_parts();
        Ok(signed.headers().map(|(name, value)| (name.into(), value.into())).collect())
    }

    async fn credentials(&self, were_refused: bool) -> Result<Credentials> {
        // Held while fetching, so that a thousand calls at once fetch once.
        let mut cached = self.cached.lock().await;
        if let Some(credentials) = &*cached
            && credentials.expiry().is_none_or(|expiry| SystemTime::now() + MARGIN < expiry)
            && !were_refused
        {
            return Ok(credentials.clone());
        }
        Ok(cached.insert(self.provider.provide_credentials().await?).clone())
    }
}
