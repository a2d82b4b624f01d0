//! `mpp:host/gate`.

use mpp_core::Result;

use super::{Answer, wit};
use crate::net::{parse_url, resolve};
use crate::sandbox::{Context, Guest};

impl wit::gate::Host for Guest {
    async fn check(&mut self, url: String) -> Answer<()> {
        let verdict = check(&self.context, &url).await;
        self.answer(verdict)
    }
}

async fn check(context: &Context, url: &str) -> Result<()> {
    let destination = context.grant().delegated_destination(&parse_url(url)?)?;
    let _lookup = context.ledger.begin_request()?;
    destination.screen_for_proxy(&resolve(&destination).await.unwrap_or_default())
}
