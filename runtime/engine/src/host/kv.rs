//! `mpp:host/kv`.

use mpp_core::{Error, Kv, Result};

use super::{Answer, wit};
use crate::kv::{Expect, Store};
use crate::sandbox::{Context, Guest};

impl wit::kv::Host for Guest {
    async fn get(&mut self, key: String) -> Answer<Option<Vec<u8>>> {
        let value = async { store(&self.context)?.get(&key).await }.await;
        self.answer(value)
    }

    async fn set(&mut self, key: String, value: Option<Vec<u8>>) -> Answer<()> {
        let stored = async { store(&self.context)?.put(&key, Expect::Anything, value).await }.await;
        self.answer(stored.map(drop))
    }

    async fn compare_and_swap(
        &mut self,
        key: String,
        expected: Option<Vec<u8>>,
        value: Option<Vec<u8>>,
    ) -> Answer<bool> {
        let swapped =
            async { store(&self.context)?.put(&key, Expect::Exactly(expected), value).await }.await;
        self.answer(swapped)
    }

    async fn keys(&mut self, prefix: String) -> Answer<Vec<String>> {
        let keys = async { store(&self.context)?.keys(&prefix).await }.await;
        self.answer(keys)
    }
}

fn store(context: &Context) -> Result<Store<'_>> {
    let (name, owner) = (context.grant().package().name(), context.callable.loaded.admitted.owner);
    if context.grant().permissions().kv == Kv::Deny {
        return Err(Error::denied(format!("{name} may not keep data"))
            .with_hint("its mpp.toml would need, under [permissions]: kv = \"private\""));
    }
    let shared = &context.runtime.0;
    Ok(Store::new(if owner.is_some() { &shared.database } else { &shared.scratch }, name, owner))
}
