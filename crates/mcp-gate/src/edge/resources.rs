//! Several servers' resources behind one endpoint. URIs are not rewritten.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use futures_util::future::join_all;
use rmcp::model::{ErrorData, JsonObject, Resource, ResourceTemplate, ServerResult};

use super::exchange::Exchange;
use crate::{Backend, Gate, Method, Tool};

/// A client's subscription, which ends when dropped.
pub(super) struct Subscription<B: Backend> {
    gate: Arc<Gate<B>>,
    pub(super) service: String,
    pub(super) uri: String,
}

impl<B: Backend> Drop for Subscription<B> {
    fn drop(&mut self) {
        self.gate.backend.unsubscribe(&self.service, &self.uri);
    }
}

/// One client's subscriptions.
pub(super) struct Subscriptions<B: Backend>(Mutex<Vec<Subscription<B>>>);

impl<B: Backend> Subscriptions<B> {
    pub(super) fn all(&self) -> MutexGuard<'_, Vec<Subscription<B>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn has(&self, service: &str, uri: &str) -> bool {
        self.all()
            .iter()
            .any(|subscription| subscription.service == service && subscription.uri == uri)
    }
}

impl<B: Backend> Default for Subscriptions<B> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<B: Backend> Exchange<'_, B> {
    /// Every server's resources. Of two with one URI, the first server's stays.
    ///
    /// A server that cannot list its own does not hide the others'. The gate logs why.
    pub(super) async fn list_resources(&self) -> Result<Vec<Resource>, ErrorData> {
        let catalog = self.gate.fresh_catalog().await;
        let mut lists = join_all(
            catalog
                .resources()
                .map(|(server, _)| self.resources_of(server)),
        )
        .await;
        if lists.iter().all(Result::is_err) {
            return lists.pop().unwrap_or(Ok(Vec::new()));
        }
        let (resources, mut seen) = (lists.into_iter().flatten().flatten(), HashSet::new());
        Ok(resources
            .filter(|resource| seen.insert(resource.uri.clone()))
            .collect())
    }

    /// Asks the server that has a resource, and tells which that was.
    pub(super) async fn ask_owner(
        &self,
        method: Method,
        uri: &str,
        arguments: JsonObject,
    ) -> Result<(String, ServerResult), ErrorData> {
        let mut catalog = self.gate.catalog();
        if catalog.resources().next().is_none() {
            catalog = self.gate.fresh_catalog().await;
        }
        let servers: Vec<_> = catalog.resources().collect();
        let Some(owner) = self.owner(uri, &servers).await else {
            let notice = catalog.notice.as_deref().unwrap_or("No server offers it.");
            let data = serde_json::json!({"uri": uri});
            return Err(ErrorData::resource_not_found(
                format!("Resource not found. {notice}"),
                Some(data),
            ));
        };
        Ok((
            owner.service.clone(),
            self.ask(method, owner.name(), arguments).await?,
        ))
    }

    pub(super) async fn subscribe(
        &self,
        gate: &Arc<Gate<B>>,
        uri: String,
    ) -> Result<Subscription<B>, ErrorData> {
        let (service, _) = self
            .ask_owner(Method::Subscribe, &uri, with_uri(&uri))
            .await?;
        Ok(Subscription {
            gate: Arc::clone(gate),
            service,
            uri,
        })
    }

    /// A URI goes only to a server that claims it, so that no other learns what was asked for.
    async fn owner<'c>(
        &self,
        uri: &str,
        servers: &[(&'c Tool<B::Route>, &[ResourceTemplate])],
    ) -> Option<&'c Tool<B::Route>> {
        if let [(only, _)] = servers {
            return Some(only);
        }
        let lists = join_all(servers.iter().map(|(server, _)| self.resources_of(server))).await;
        let lists_it = lists
            .iter()
            .position(|list| list.iter().flatten().any(|resource| resource.uri == uri));
        let by_template = || {
            let fits = servers
                .iter()
                .enumerate()
                .flat_map(|(index, (_, templates))| {
                    let starts = templates
                        .iter()
                        .filter_map(|template| template.uri_template.split('{').next());
                    starts
                        .filter(|start| uri.starts_with(start))
                        .map(move |start| (start.len(), index))
                });
            // The longest literal start wins, and of equal ones the first server's.
            fits.rev()
                .max_by_key(|(length, _)| *length)
                .map(|(_, index)| index)
        };
        lists_it.or_else(by_template).map(|index| servers[index].0)
    }

    async fn resources_of(&self, server: &Tool<B::Route>) -> Result<Vec<Resource>, ErrorData> {
        let fresh = Exchange {
            resumed: (None, None),
            ..*self
        };
        match fresh
            .ask(Method::ListResources, server.name(), JsonObject::new())
            .await?
        {
            ServerResult::ListResourcesResult(list) => Ok(list.resources),
            _ => Ok(Vec::new()),
        }
    }
}

pub(super) fn with_uri(uri: &str) -> JsonObject {
    JsonObject::from_iter([("uri".to_owned(), uri.into())])
}
