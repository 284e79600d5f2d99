//! Reading where a mailbox is, and its login, which never comes from an argument.

use std::io::{self, IsTerminal};
use std::path::{Path, absolute};

use anyhow::{Context, Result, anyhow, bail, ensure};
use cliplog_api::environment;
use cliplog_protocol::model::{Login, Mailbox};
use url::{Host, Url};

use crate::terminal::tell;

/// Where one part of a login comes from.
struct LoginPart {
    variable: &'static str,
    prompt: &'static str,
}

const S3_KEY: LoginPart = LoginPart { variable: "AWS_ACCESS_KEY_ID", prompt: "Access key id" };
const S3_SECRET: LoginPart = LoginPart { variable: "AWS_SECRET_ACCESS_KEY", prompt: "Secret access key" };
const WEBDAV_USER: LoginPart =
    LoginPart { variable: "CLIPLOG_MAILBOX_USER", prompt: "User (empty for none)" };
const WEBDAV_PASSWORD: LoginPart = LoginPart { variable: "CLIPLOG_MAILBOX_PASSWORD", prompt: "Password" };

pub fn parse(place: &str) -> Result<Mailbox> {
    ensure!(place != "off", "to use no mailbox, pass --off; a folder of that name is ./off");
    let Some((scheme, rest)) = place.split_once("://") else { return folder(Path::new(place)) };
    match &*scheme.to_lowercase() {
        "s3" => s3(address(place)?),
        "https" | "davs" | "webdavs" => webdav(address(&format!("https://{rest}"))?),
        "http" | "dav" | "webdav" => webdav(address(&format!("http://{rest}"))?),
        "file" => folder(&address(place)?.to_file_path().map_err(|()| anyhow!("that URL names no folder"))?),
        _ => bail!("a mailbox is a folder, s3://BUCKET/FOLDER, or the https:// address of a WebDAV folder"),
    }
}

fn folder(path: &Path) -> Result<Mailbox> {
    let path = absolute(path)?;
    // Only the last part is made, so that a slip in the path, or a disk that is not mounted, is noticed.
    if !path.is_dir() {
        std::fs::create_dir(&path).with_context(|| format!("cannot make the folder {}", path.display()))?;
    }
    Ok(Mailbox::Folder(path))
}

fn address(text: &str) -> Result<Url> {
    let url = Url::parse(text).context("that is no URL")?;
    ensure!(
        url.password().is_none() && url.query().is_none(),
        "other programs can read a command's arguments, so leave the password and the query out of the URL; \
         the login is asked for"
    );
    Ok(url)
}

fn s3(url: Url) -> Result<Mailbox> {
    ensure!(url.username().is_empty(), "leave the key out of the URL; it is asked for");
    let first_set = |names: &[&str]| names.iter().find_map(|name| environment::text(name));
    let endpoint = first_set(&["AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT"]);
    if let Some(endpoint) = &endpoint {
        address(endpoint).context("the endpoint cannot be used")?;
    }
    let login = login(S3_KEY, S3_SECRET, None)?;
    Ok(Mailbox::S3 {
        url: url.as_str().trim_end_matches('/').to_owned(),
        endpoint,
        region: first_set(&["AWS_REGION", "AWS_DEFAULT_REGION"]),
        login: login
            .with_context(|| format!("S3 needs a key; set {} and {}", S3_KEY.variable, S3_SECRET.variable))?,
        token: environment::text("AWS_SESSION_TOKEN"),
    })
}

fn webdav(mut url: Url) -> Result<Mailbox> {
    let user = percent_encoding::percent_decode_str(url.username()).decode_utf8_lossy().into_owned();
    _ = url.set_username("");
    let user_in_url = Some(user).filter(|user| !user.is_empty());
    let login = login(WEBDAV_USER, WEBDAV_PASSWORD, user_in_url)?;
    let is_local = match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    };
    if url.scheme() == "http" && login.is_some() && !is_local {
        tell(
            "over http:// the password crosses the network as it is; what is copied is encrypted all the same",
        );
    }
    // A server answers a folder's address without its slash by a redirect.
    url.path_segments_mut().map_err(|()| anyhow!("that is no URL"))?.pop_if_empty().push("");
    Ok(Mailbox::WebDav { url: url.into(), login })
}

/// From the environment, or else from a prompt or from standard input, a line for each.
fn login(user_part: LoginPart, password_part: LoginPart, user: Option<String>) -> Result<Option<Login>> {
    let is_terminal = io::stdin().is_terminal();
    let line = || -> Result<String> {
        let line = io::stdin().lines().next().transpose()?.unwrap_or_default();
        Ok(line.trim_start_matches('\u{feff}').to_owned())
    };
    let user = match user.or_else(|| environment::text(user_part.variable)) {
        Some(user) => user,
        None => {
            if is_terminal {
                eprint!("{}: ", user_part.prompt);
            }
            line()?.trim().to_owned()
        }
    };
    if user.is_empty() {
        return Ok(None);
    }
    let password = match environment::text(password_part.variable) {
        Some(password) => password,
        None if is_terminal => rpassword::prompt_password(format!("{}: ", password_part.prompt))?,
        None => line()?,
    };
    Ok(Some(Login { user, password }))
}
