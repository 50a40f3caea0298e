//! Keeps a server's notifications coming, in the manner of its era.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use rmcp::ServiceError;
use rmcp::model::{
    ClientRequest, Request, SubscribeRequestParams, SubscriptionFilter, UnsubscribeRequestParams,
};
use tokio_util::task::AbortOnDropHandle;

use super::{Connection, LISTING_LIMIT};

/// Spares a server that ends every stream at once.
const RELISTEN_PAUSE: Duration = Duration::from_secs(1);

/// What the server has been asked to tell us.
#[derive(Default)]
pub(super) struct Current {
    uris: BTreeSet<String>,
    stream: Option<AbortOnDropHandle<()>>,
}

impl Connection {
    /// Subscribes to exactly the `wanted` resources, and to the changes of lists.
    pub(crate) async fn subscribe(
        &self,
        wanted: impl FnOnce() -> BTreeSet<String>,
        needed: Option<&str>,
    ) -> Result<(), Box<ServiceError>> {
        let mut current = self.subscriptions.lock().await;
        // Read under the lock, so that an older wish cannot undo a newer one.
        let wanted = wanted();
        if self.is_modern() {
            return self.listen(&mut current, wanted).await;
        }
        for uri in &current.uris - &wanted {
            current.uris.remove(&uri);
            _ = self
                .request(ClientRequest::UnsubscribeRequest(Request::new(
                    UnsubscribeRequestParams::new(uri),
                )))
                .await;
        }
        let mut outcome = Ok(());
        for uri in &wanted - &current.uris {
            match self
                .request(ClientRequest::SubscribeRequest(Request::new(
                    SubscribeRequestParams::new(&uri),
                )))
                .await
            {
                Ok(_) => _ = current.uris.insert(uri),
                // One resource that has gone does not cost the others their subscriptions.
                Err(error) if needed == Some(&uri) => outcome = Err(error),
                Err(_) => {}
            }
        }
        outcome
    }

    /// The new stream is open before the old one closes, so nothing falls between them.
    async fn listen(
        &self,
        current: &mut Current,
        wanted: BTreeSet<String>,
    ) -> Result<(), Box<ServiceError>> {
        if current.uris == wanted
            && current
                .stream
                .as_ref()
                .is_some_and(|stream| !stream.is_finished())
        {
            return Ok(());
        }
        let mut filter = SubscriptionFilter::builder()
            .tools_list_changed()
            .prompts_list_changed()
            .resources_list_changed()
            .build();
        filter.resource_subscriptions =
            (!wanted.is_empty()).then(|| wanted.iter().cloned().collect());
        let filter = filter.supported_by(&self.capabilities());
        if filter == SubscriptionFilter::new() {
            return Ok(());
        }
        let listening = tokio::time::timeout(LISTING_LIMIT, self.service.listen(filter)).await;
        let mut stream = listening.unwrap_or(Err(ServiceError::Timeout {
            timeout: LISTING_LIMIT,
        }))?;

        let hooks = Arc::clone(&self.hooks);
        let until_it_ends = async move {
            // The tap has taken the notifications out already.
            while let Ok(Some(_)) = stream.next().await {}
            tokio::time::sleep(RELISTEN_PAUSE).await;
            hooks.doubt();
        };
        *current = Current {
            uris: wanted,
            stream: Some(AbortOnDropHandle::new(tokio::spawn(until_it_ends))),
        };
        Ok(())
    }
}
