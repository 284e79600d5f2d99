//! A mailbox in a folder, in S3 or on WebDAV, through object_store.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use cliplog_protocol::Result;
use cliplog_protocol::model::{Login, Mailbox};
use futures_util::TryStreamExt;
use object_store::aws::AmazonS3Builder;
use object_store::http::HttpBuilder;
use object_store::local::LocalFileSystem;
use object_store::path::Path;
use object_store::{ClientOptions, HeaderMap, HeaderValue, ObjectStore, ObjectStoreExt, RetryConfig};
use tokio::runtime::Handle;
use tokio::sync::watch;

use super::errors::{failure, unanswered};
use super::files::{File, Files};
use crate::codec::random_number;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// For a whole request, which may carry the largest entry.
const TIMEOUT: Duration = Duration::from_secs(600);
const LISTING_TIMEOUT: Duration = Duration::from_secs(30);

pub struct Client {
    store: Box<dyn ObjectStore>,
    folder: Path,
    mailbox: Mailbox,
    runtime: Handle,
    /// Ends a request that is under way.
    is_stopped: watch::Receiver<bool>,
}

/// It holds no credential.
pub fn describe(mailbox: &Mailbox) -> String {
    match mailbox {
        Mailbox::Folder(folder) => folder.display().to_string(),
        Mailbox::S3 { url, .. } | Mailbox::WebDav { url, .. } => url.clone(),
    }
}

impl Client {
    pub fn open(mailbox: Mailbox, runtime: Handle, is_stopped: watch::Receiver<bool>) -> Result<Self> {
        let (store, folder) = store_of(&mailbox).map_err(|error| failure(&mailbox, "opened", &error))?;
        Ok(Self { store, folder, mailbox, runtime, is_stopped })
    }

    pub fn mailbox(&self) -> &Mailbox {
        &self.mailbox
    }

    /// Checks that a file can be written, listed and deleted.
    pub fn probe(&self) -> Result<()> {
        let name = format!("cliplog-probe-{:x}", random_number());
        self.put(&name, b"cliplog".to_vec())?;
        let listed = self.list();
        self.delete(&name)?;
        listed.map(drop)
    }

    fn path(&self, name: &str) -> Path {
        // A listed name is taken as it is, where joining would escape its brackets.
        Path::parse(format!("{}/{name}", self.folder)).unwrap_or_else(|_| self.folder.clone().join(name))
    }

    fn run<T>(
        &self,
        verb: &str,
        timeout: Duration,
        request: impl Future<Output = object_store::Result<T>>,
    ) -> Result<T> {
        let mut is_stopped = self.is_stopped.clone();
        self.runtime.block_on(async {
            tokio::select! {
                biased;
                _ = is_stopped.wait_for(|&is_stopped| is_stopped) => Err(unanswered()),
                () = async { tokio::time::sleep(timeout).await } => Err(unanswered()),
                answer = request => answer.map_err(|error| failure(&self.mailbox, verb, &error)),
            }
        })
    }
}

impl Files for Client {
    fn list(&self) -> Result<Vec<File>> {
        let listed =
            self.run("listed", LISTING_TIMEOUT, self.store.list_with_delimiter(Some(&self.folder)))?;
        let file = |object: object_store::ObjectMeta| {
            let name = object.location.filename()?.to_owned();
            Some(File { name, size: object.size, changed_at: object.last_modified.timestamp_micros() })
        };
        Ok(listed.objects.into_iter().filter_map(file).collect())
    }

    fn get(&self, name: &str, limit: usize) -> Result<Option<Vec<u8>>> {
        self.run("read", TIMEOUT, async {
            let mut chunks = match self.store.get(&self.path(name)).await {
                Err(object_store::Error::NotFound { .. }) => return Ok(None),
                found => found?.into_stream(),
            };
            let mut bytes = Vec::new();
            while let Some(chunk) = chunks.try_next().await?.filter(|_| bytes.len() <= limit) {
                bytes.extend_from_slice(&chunk);
            }
            Ok(Some(bytes))
        })
    }

    fn put(&self, name: &str, bytes: Vec<u8>) -> Result<()> {
        self.run("written to", TIMEOUT, self.store.put(&self.path(name), bytes.into())).map(drop)
    }

    fn delete(&self, name: &str) -> Result<()> {
        self.run("tidied", LISTING_TIMEOUT, async {
            match self.store.delete(&self.path(name)).await {
                Err(object_store::Error::NotFound { .. }) => Ok(()),
                deleted => deleted,
            }
        })
    }
}

#[expect(deprecated, reason = "what TLS carries here is sealed already, and ring builds with no CMake")]
fn store_of(mailbox: &Mailbox) -> object_store::Result<(Box<dyn ObjectStore>, Path)> {
    drop(rustls::crypto::ring::default_provider().install_default());
    let options = ClientOptions::new().with_allow_http(true);
    let options = options.with_connect_timeout(CONNECT_TIMEOUT).with_timeout(TIMEOUT);
    // The next visit tries again.
    let retry = RetryConfig { max_retries: 1, ..RetryConfig::default() };
    Ok(match mailbox {
        Mailbox::Folder(folder) => {
            (Box::new(LocalFileSystem::new_with_prefix(folder)?.with_fsync(true)), Path::default())
        }
        Mailbox::S3 { url, endpoint, region, login, token } => {
            let place = url.trim_start_matches("s3://");
            let (bucket, folder) = place.split_once('/').unwrap_or((place, ""));
            // With a key given, it never asks a cloud machine's metadata service for one.
            let mut builder = AmazonS3Builder::new()
                .with_bucket_name(bucket)
                .with_access_key_id(&login.user)
                .with_secret_access_key(&login.password)
                .with_disable_bulk_delete(true)
                .with_client_options(options)
                .with_retry(retry);
            builder = endpoint.iter().fold(builder, AmazonS3Builder::with_endpoint);
            builder = region.iter().fold(builder, AmazonS3Builder::with_region);
            builder = token.iter().fold(builder, AmazonS3Builder::with_token);
            (Box::new(builder.build()?), Path::parse(folder)?)
        }
        Mailbox::WebDav { url, login } => {
            let mut headers = HeaderMap::new();
            if let Some(value) = login.as_ref().and_then(basic_authorization) {
                headers.insert("authorization", value);
            }
            let builder = HttpBuilder::new().with_url(url).with_retry(retry);
            let builder = builder.with_client_options(options.with_default_headers(headers));
            (Box::new(builder.build()?), Path::default())
        }
    })
}

fn basic_authorization(Login { user, password }: &Login) -> Option<HeaderValue> {
    let encoded = BASE64_STANDARD.encode(format!("{user}:{password}"));
    let mut value = HeaderValue::from_str(&format!("Basic {encoded}")).ok()?;
    value.set_sensitive(true);
    Some(value)
}
