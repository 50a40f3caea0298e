//! Tells a client what has changed, of the things that it can see.

use std::sync::Arc;

use rmcp::model::{
    Notification, NotificationNoParam, ResourceUpdatedNotificationParam, ServerNotification,
};
use tokio::sync::{broadcast, watch};

use crate::{Backend, Catalog, Gate, ResourceNews};

pub(super) struct Changes<Route> {
    catalog: watch::Receiver<Arc<Catalog<Route>>>,
    seen: Arc<Catalog<Route>>,
    news: Option<broadcast::Receiver<ResourceNews>>,
}

impl<Route> Changes<Route> {
    pub(super) fn since_now(gate: &Gate<impl Backend<Route = Route>>) -> Self {
        let mut catalog = gate.catalog.clone();
        let seen = Arc::clone(&catalog.borrow_and_update());
        Self {
            catalog,
            seen,
            news: gate
                .backend
                .resource_news()
                .map(broadcast::Sender::subscribe),
        }
    }

    /// The notifications for the next change, or nothing once there can be no more.
    pub(super) async fn next(
        &mut self,
        is_subscribed: impl Fn(&str, &str) -> bool,
    ) -> Option<Vec<ServerNotification>> {
        let news = async {
            self.news
                .as_mut()?
                .recv()
                .await
                .ok()
                .or(Some(ResourceNews::ListChanged))
        };
        let news = tokio::select! {
            Some(news) = news => news,
            changed = self.catalog.changed() => return changed.ok().map(|()| self.catalog_changes()),
        };
        Some(match news {
            ResourceNews::ListChanged if self.seen.resources().next().is_some() => {
                vec![resources_changed()]
            }
            ResourceNews::Updated { service, uri } if is_subscribed(&service, &uri) => {
                let updated = Notification::new(ResourceUpdatedNotificationParam::new(uri));
                vec![ServerNotification::ResourceUpdatedNotification(updated)]
            }
            _ => Vec::new(),
        })
    }

    fn catalog_changes(&mut self) -> Vec<ServerNotification> {
        let new = Arc::clone(&self.catalog.borrow_and_update());
        let old = std::mem::replace(&mut self.seen, Arc::clone(&new));
        let mut notifications = Vec::new();
        if old.listing().ne(new.listing()) {
            notifications.push(ServerNotification::ToolListChangedNotification(
                NotificationNoParam::default(),
            ));
        }
        if old
            .prompts()
            .map(|(_, prompt)| prompt)
            .ne(new.prompts().map(|(_, prompt)| prompt))
        {
            notifications.push(ServerNotification::PromptListChangedNotification(
                NotificationNoParam::default(),
            ));
        }
        let old_resources = old
            .resources()
            .map(|(server, templates)| (server.name(), templates));
        if old_resources.ne(new
            .resources()
            .map(|(server, templates)| (server.name(), templates)))
        {
            notifications.push(resources_changed());
        }
        notifications
    }
}

fn resources_changed() -> ServerNotification {
    ServerNotification::ResourceListChangedNotification(NotificationNoParam::default())
}
