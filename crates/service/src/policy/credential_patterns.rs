//! The credentials that are recognised. Where a pattern has groups, the first that matches is masked.

pub(super) struct Known {
    pub name: &'static str,
    pub regex: &'static str,
    /// A made-up example. It is in pieces, so that secret scanners leave this file alone.
    #[cfg_attr(not(test), expect(dead_code))]
    pub sample: &'static [&'static str],
}

const fn known(name: &'static str, regex: &'static str, sample: &'static [&'static str]) -> Known {
    Known { name, regex, sample }
}

const C16: &str = "q7Lm2Xv9Tb4Rk8Wd";
const C20: &str = "Zp3Nc6Hs1Yf5Gj0Ae2Ku";
const H16: &str = "9f3a7c1e5b0d4826";

pub(super) const KNOWN: &[Known] = &[
    known(
        "private-key",
        // A key whose end was cut off is masked to the end of the text.
        r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?s:.)*?(?:-----END [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----|\z)",
        &["-----BEGIN RSA PRIV", "ATE KEY-----\n", C20, "\n-----END RSA PRIV", "ATE KEY-----"],
    ),
    known(
        "private-key",
        r"\bAGE-SECRET-KEY-1[A-Z0-9]{58}",
        &["AGE-SECRET", "-KEY-1", "Q7LM2XV9TB4RK8WDZP3NC6HS1YF5GJ0AE2KUQ7LM2XV9TB4RK8WDZP3NC6"],
    ),
    known(
        "private-key",
        r"PuTTY-User-Key-File-\d:(?s:.)*?(?:Private-MAC: *[0-9a-f]+|\z)",
        &["PuTTY-User-Key", "-File-3: ssh-ed25519\n", C20, "\nPrivate-MAC: ", H16],
    ),
    known("password", r"://[^\s:/?#\[\]]*:([^\s/?#]+)@", &["postgres://app:", C16, "@db.example.com/shop"]),
    known(
        "jwt",
        r"eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}",
        &["ey", "JhbGciOiJIUzI1NiJ9.ey", "JzdWIiOiIxIn0.", C20],
    ),
    known("cliplog-key", r"cliplog_[0-9a-f]{48}", &["cliplog", "_", H16, H16, H16]),
    known("aws-key", r"\b(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b", &["AK", "IA", "Q7LM2XV5TB4RK3WD"]),
    known(
        "aws-secret",
        r#"(?:(?:secret_access_key|SECRET_ACCESS_KEY|ecretAccessKey|aws_session_token|AWS_SESSION_TOKEN))["']?\s*[:=]\s*["']?([A-Za-z0-9/+=]{40,})"#,
        &["aws_secret_", "access_key = ", C20, C20],
    ),
    known(
        "azure-key",
        r"(?:AccountKey|SharedAccessKey)=([A-Za-z0-9/+]{40,}={0,2})",
        &["Account", "Key=", C20, C20, C20, "=="],
    ),
    known("google-key", r"AIza[\w-]{35}", &["AI", "za", C16, C16, "x-_"]),
    known("google-token", r"ya29\.[\w.-]{30,}|GOCSPX-[\w-]{28}", &["ya", "29.", C20, C20]),
    known("digitalocean-token", r"do[opr]_v1_[0-9a-f]{64}", &["dop", "_v1_", H16, H16, H16, H16]),
    known("vault-token", r"\bhv[sbr]\.[\w-]{24,}", &["hv", "s.", C16, C16]),
    known("github-token", r"gh[pousr]_[A-Za-z0-9]{36,}|github_pat_\w{40,}", &["gh", "p_", C16, C20]),
    known("gitlab-token", r"gl(?:pat|dt|rt|ptt|cbt)-[\w-]{20,}(?:\.[\w-]+)*", &["gl", "pat-", C20]),
    known("atlassian-token", r"ATATT3[\w=-]{60,}", &["ATA", "TT3", C20, C20, C20]),
    known("npm-token", r"npm_[A-Za-z0-9]{36,}", &["np", "m_", C16, C20]),
    known("pypi-token", r"pypi-AgE[\w-]{40,}", &["py", "pi-AgE", C20, C20]),
    known("docker-token", r"dckr_pat_[\w-]{24,}", &["dckr", "_pat_", C16, C16]),
    known("slack-token", r"(?:xox[abeoprs]|xapp)-\d[\w-]{10,}", &["xo", "xb-1234567890-", C20]),
    known(
        "slack-webhook",
        r"hooks\.slack\.com/(?:services|workflows|triggers)/([\w/]{30,})",
        &["hooks.sl", "ack.com/services/T0123ABCD/B0123ABCD/", C20],
    ),
    known(
        "discord-webhook",
        r"discord(?:app)?\.com/api/webhooks/\d+/([\w-]{40,})",
        &["disc", "ord.com/api/webhooks/1234567890/", C20, C20, C20],
    ),
    known("telegram-token", r":(AA[\w-]{33})(?:[^\w-]|\z)", &["123456789:", "AA", C16, C16, "x"]),
    known(
        "stripe-key",
        r"\b[sr]k_(?:live|test)_[A-Za-z0-9]{16,}|whsec_[A-Za-z0-9+/]{24,}",
        &["sk", "_live_", C16, C16],
    ),
    known("square-token", r"sq0(?:atp|csp)-[\w-]{22,}", &["sq0", "atp-", C16, C16]),
    known("shopify-token", r"shp(?:at|ca|pa|ss)_[0-9a-fA-F]{32}", &["shp", "at_", H16, H16]),
    known("sendgrid-key", r"\bSG\.[\w-]{22}\.[\w-]{43}", &["S", "G.", C20, "ab.", C20, C20, "abc"]),
    known("anthropic-key", r"sk-ant-[a-z]+\d\d-[\w-]{20,}", &["sk-", "ant-api03-", C20, C20]),
    known("openrouter-key", r"sk-or-v1-[0-9a-f]{64}", &["sk-", "or-v1-", H16, H16, H16, H16]),
    known(
        "openai-key",
        r"\bsk-(?:(?:proj|svcacct|admin)-[\w-]{20,}|[A-Za-z0-9]{32,})",
        &["sk-", "proj-", C20, C20],
    ),
    known("huggingface-token", r"\bhf_[A-Za-z0-9]{34,}", &["h", "f_", C16, C20]),
    known("groq-key", r"gsk_[A-Za-z0-9]{48,}", &["gs", "k_", C16, C16, C20]),
    known("xai-key", r"\bxai-[A-Za-z0-9]{60,}", &["xa", "i-", C20, C20, C20, C20]),
];
