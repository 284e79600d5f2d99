//! What is found, and what is left alone.

#[path = "../examples/model/generators.rs"]
mod generators;

use cliplog_secrets::{find, is_possible_password};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// The text with `§` in place of each credential.
fn masked(text: &str) -> String {
    let mut is_secret = vec![false; text.len()];
    for found in find(text) {
        is_secret[found.span].fill(true);
    }
    let starts_one = |at: usize| at == 0 || !is_secret[at - 1];
    let kept = text.char_indices().filter(|&(at, _)| !is_secret[at] || starts_one(at));
    kept.map(|(at, character)| if is_secret[at] { '§' } else { character }).collect()
}

/// Each secret is put in place of `§` in each text, and exactly that must be found.
fn check_found(texts: &[&str], secrets: &[&str]) {
    let mut wrong = Vec::new();
    for text in texts {
        for secret in secrets {
            let saved_on_windows = format!("\u{FEFF}{}\r\n", text.replace('\n', "\r\n"));
            for text in [text.to_string(), saved_on_windows] {
                let seen = masked(&text.replace('§', secret));
                if seen != text {
                    wrong.push(format!("{secret}: {seen:?}"));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

const RANDOM: &str = "Zp3Nc6Hs1Yf5Gj0Ae2Ku";
const HEX: &str = "9f3a7c1e5b0d48269f3a7c1e5b0d4826";

const PASSWORDS_IN_FILES: &[&str] = &[
    "DB_HOST=db\nDB_PASSWORD=§\nDB_PORT=5432",
    "export MYSQL_PWD='§'",
    "PGPASSWORD=§ psql -h db",
    "SMTP_PASS=\"§\" # rotated",
    "spring.datasource.password=§",
    "[client]\nuser = app\npassword = §",
    "db:\n  user: app\n  password: §\n  port: 5432",
    "    - POSTGRES_PASSWORD=§",
    "    - \"POSTGRES_PASSWORD=§\"",
    "- name: DB_PASSWORD\n  value: §",
    "password: >-\n  §",
    r#"{"user":"app","password":"§","port":5432}"#,
    r#"{"body":"{\"dbPassword\":\"§\"}"}"#,
    r#"{"env":"HOST=db\nPASSWORD=§\nPORT=1"}"#,
    r#"{"name": "ADMIN_PASSWORD", "value": "§"}"#,
    "<server><password>§</password></server>",
    r#"<add key="DbPassword" value="§" />"#,
    r#"<property name="password">§</property>"#,
    "Server=db;User Id=sa;Password=§;Encrypt=true",
    "jdbc:mysql://db/shop?user=app&password=§&ssl=true",
    "connect(host='db', password='§')",
    "'password' => '§',",
    "const PASSWORD: &str = \"§\";",
    "ENV DB_PASSWORD=§",
    "char password[] = \"§\";",
    "variable \"db_password\" {\n  type = string\n  default = \"§\"\n}",
    r#"{"Name": "/prod/db/password", "Type": "SecureString", "Value": "§"}"#,
    "<property><name>db.Password</name> <value>§</value></property>",
    r#"<wsse:Password Type="Text">§</wsse:Password>"#,
    "gh secret set DB_PASSWORD --body '§'",
    "docker run -e MYSQL_ROOT_PASSWORD=§ mysql",
    "kubectl create secret generic db --from-literal=password=§",
    "tool --password=§ --verbose",
    "tool --db-password '§' --verbose",
    "ALTER ROLE app WITH PASSWORD '§';",
    "machine example.com login ann password §",
    "mysql -u root -p§ shop",
    "mysql -p§",
    "curl -u ann:§ https://example.com",
    "redis://:§@cache:6379",
    "name,url,username,password\nShop,https://example.com,ann,§\nBank,https://example.org,bob,\"§\"",
    "user\tpassword\nann\t§",
    "note;password;\r\"two\nlines\";§;\r  \rnone;§;",
];

#[test]
fn a_password_is_found_by_its_name_in_any_syntax() {
    check_found(
        PASSWORDS_IN_FILES,
        &[RANDOM, "hunter2", "swordfish", "correct-horse-battery", "Tr0ub4dor!3"],
    );
}

#[test]
fn a_password_with_a_digit_is_found_beside_a_looser_name() {
    let texts = [
        "tool --password § --verbose",
        "requirepass §",
        "user, password\nann, §",
        "const password = process.env.DB_PASSWORD ?? '§';",
        "config.setPassword(\"§\");",
        "dotnet user-secrets set \"Db:Password\" \"§\"",
        "define('DB_PASSWORD', '§');",
        "Wi-Fi password: § (the guest network)",
        "the password is §",
        "auth: { user: 'ann', pass: '§' }",
        "| user | password |\n|---|---|\n| ann | § |",
    ];
    check_found(&texts, &[RANDOM, "hunter2"]);
}

#[test]
fn a_password_is_masked_whole_whatever_it_holds() {
    let texts = ["DB_PASSWORD=§", "password: §", "- 'DB_PASSWORD=§'", "password='§'", r#"{"password": "§"}"#];
    check_found(
        &texts,
        &["k9#Vq$2x&Lm;7(Rt]w", "$Xk9mP2vL8qR5wZ", "{q7!Lm2^Xv9Tb4}", "pä55wört!", &RANDOM.repeat(30)],
    );
    check_found(&texts[3..], &["correct horse battery staple"]);
    check_found(&["postgres://app:§@db/shop"], &["p@ss!word", "k9#Vq/2x", "a,b;c'd", "123456"]);
}

#[test]
fn a_key_or_token_is_found_by_its_name() {
    let texts = [
        "curl 'https://example.com/a' -H 'authorization: Bearer §' --compressed",
        "curl -H \"Authorization: Basic §\" -H \"Accept: */*\"",
        "curl -H 'x-api-key: §' https://example.com",
        "GET / HTTP/1.1\nAuthorization: Token §\nHost: example.com",
        r#"headers = {"Authorization": "Bearer §"}"#,
        "Bearer §",
        "PRIVATE-TOKEN: §",
        "API_KEY=§",
        "STRIPE_KEY=§",
        "SECRET_KEY_BASE=§",
        "JWT_SECRET_PROD = \"§\"",
        "client_secret: §",
        r#"{"accessToken":"§","expiresIn":3600}"#,
        "https://example.com/a?access_token=§&page=2",
        "//registry.example.com/:_authToken=§",
        "os.environ[\"SERVICE_API_KEY\"] = \"§\"",
        "$env:GH_TOKEN = '§'",
        "tool login --token § --quiet",
        "aws configure set aws_secret_access_key §",
        "PrivateKey = §",
        "TOKEN=${TOKEN:-§}",
        "otpauth://totp/Shop:ann@example.com?secret=§&issuer=Shop",
    ];
    check_found(&texts, &[RANDOM, HEX]);
    check_found(
        &texts[..13],
        &["550e8400-e29b-41d4-a716-446655440000", "q7Lm2Xv9Tb4Rk8Wd/Zp3N+c6Hs1Yf5Gj0A=="],
    );
}

#[test]
fn the_secret_beside_an_aws_key_is_found() {
    let pair = ["AK", "IAQ7LM2XV5TB4RK3WD,", RANDOM, "/q7Lm2Xv9Tb4Rk8Wd+aB"].concat();
    assert_eq!(
        masked(&format!("Access key ID,Secret access key\r\n{pair}\r\n")),
        "Access key ID,Secret access key\r\n§,§\r\n"
    );
    assert_eq!(masked(&pair), "§,§");
    assert_eq!(masked(&pair.replace(',', "\nSecret access key\n")), "§\nSecret access key\n§");
}

#[test]
fn a_private_key_is_found_however_it_is_wrapped() {
    let header = ["-----BEGIN PRIV", "ATE KEY-----"].concat();
    let footer = ["-----END PRIV", "ATE KEY-----"].concat();
    let line = RANDOM.repeat(3);
    for joint in ["\n", "\r\n", r"\n", " ", "\\n\" +\n  \"", "\n12:00:01 INFO "] {
        assert_eq!(masked(&format!("a {} b", [&*header, &line, &line, &footer].join(joint))), "a § b");
    }
    assert_eq!(masked(&format!("a {header}\nProc-Type: 4,ENCRYPTED\n\n{line}\ncut o")), "a §");
    for mention in [
        format!("if text.starts_with(\"{header}\") {{ return parse(text); }}"),
        format!("pem.replace(\"{header}\", \"\").replace(\"{footer}\", \"\")"),
        format!("\"{header}\\n\" + base64EncodedPrivateKeyMaterial + \"\\n{footer}\""),
        format!("The file starts with {header} and ends with {footer}."),
        format!("{header}\n...\n{footer}"),
        format!("{header}\nYOUR_PRIVATE_KEY_HERE\n{footer}"),
    ] {
        assert_eq!(masked(&mention), mention);
    }
}

#[test]
fn a_placeholder_or_a_reference_is_no_secret() {
    let placeholders = [
        "[YOUR-PASSWORD]",
        "<password>",
        "<your_password>",
        "{password}",
        "${DB_PASSWORD}",
        "$DB_PASSWORD",
        "$password",
        "%PASSWORD%",
        "{{password}}",
        "YOUR_PASSWORD",
        "your-password-here",
        "password",
        "********",
        "xxxxxxxx",
        "changeme",
        "REDACTED",
        "...",
        "%s",
        "$(pwgen)",
        "#{password}",
    ];
    let mut wrong = Vec::new();
    for text in PASSWORDS_IN_FILES.iter().chain(&["postgres://app:§@host/db", "-H 'Authorization: Bearer §'"])
    {
        let filled = placeholders.iter().map(|placeholder| text.replace('§', placeholder));
        wrong.extend(filled.filter(|text| find(text).next().is_some()));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn ordinary_text_is_left_alone() {
    let texts = r#"{"site":"https://example.com","email":"bob@example.com"}
        Bob,https://example.com,bob@example.com
        Bob,http://example.com:8080,bob@example.com
        Bob;https://example.com;12:30;bob@example.com
        {'site':'https://example.com','email':'bob@example.com'}
        <a href="https://example.com">mailto:bob@example.com</a>
        [site](https://example.com),[mail](mailto:bob@example.com)
        https://example.com:8080/users/@me?mail=a@example.com
        http://{host}:{port}/users/@me
        ssh://git@example.com:22/repo.git
        docker://alpine:3.20@sha256:3f786850e387550fdab836ed7e6dc881de23001b
        commit 3f786850e387550fdab836ed7e6dc881de23001b
        {"key": "550e8400-e29b-41d4-a716-446655440000", "cache_key": "3f786850e387550fdab836ed"}
        let task-runner-with-a-very-long-name-for-a-css-class = risk-assessment;
        pk_live_q7Lm2Xv9Tb4Rk8Wdq7Lm2Xv9 npm_config_registry hf_hub_download
        sk-proj-your-api-key-goes-right-here ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
        password = os.environ["DB_PASSWORD"]
        password = getpass.getpass("Password: ")
        password: ${{ secrets.DB_PASSWORD }}
        password: "{{ vault_db_password }}"
        password: !secret db_password
        password = var.db_password
        self.password = password
        def login(user: str, password: str) -> bool:
        pub password: Option<String>,
        password: string;
        connect(user=user, password=db_pass2, port=5432)
        const token = await getToken(user1);
        apiKey: process.env.OPENAI_API_KEY,
        let secret: [u8; 32] = derive(seed);
        if (password == "") { return; }
        url = "https://example.com/?password=" + given + "&user=ann1"
        {"password": null, "token": "", "max_tokens": 4096, "token_type": "Bearer"}
        {"password": "Password", "forgot_password": "Forgot it?", "nextPageToken": "q7Lm2Xv9Tb4Rk8Wd"}
        <input type="password" name="password" placeholder="Password">
        PASSWORD_FILE=/run/secrets/db1
        PASSWORD_MIN_LENGTH=12
        PWD=/home/ann/project2
        PasswordAuthentication no
        DB_PASSWORD=
        secretName: tls-cert-2024
        cat /etc/passwd: Permission denied
        Enter your password to continue. The password must have 12 characters.
        <h1>Password Formats</h1>
        {"pbkdf2-password": "^1.2.1", "input_token": "PaginationToken"}
        (setq token (parse-next-word1 token))
        --- PASS: TestSHA256 (0.01s)
        tests: pass=12 fail=0
        fields = ['username', 'password1', 'password2']
        docker run -p 3306:3306 --name mysql -p3307:3307 mysql
        mysql -u root -p shop
        docker login --username ann --password-stdin
        curl -u "$USER:$TOKEN" https://example.com
        ssh-keygen -t ed25519 -f key
        Authorization: Bearer authentication is used."#;
    let wrong = Vec::from_iter(texts.lines().map(masked).filter(|seen| seen.contains('§')));
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_passwords_of_each_generator_are_known() {
    let mut rng = fastrand::Rng::with_seed(3);
    for generator in generators::GENERATORS {
        let known = (0..2000).filter(|_| is_possible_password(&(generator.make)(&mut rng))).count();
        assert!(known >= 1970, "{}: {known} of 2000", generator.name);
    }
    let known = (0..2000).filter(|_| is_possible_password(&(generators::any(&mut rng) + "\r\n"))).count();
    assert!(known >= 1940, "{known} of 2000 with other settings");
}

#[test]
fn what_only_resembles_a_password_is_none() {
    let words = "3f786850e387550fdab836ed7e6dc881de23001b 3f786850e387 550E8400-E29B-41D4-A716-446655440000
        /usr/lib/x86_64-linux-gnu/libssl.so.3 src/main/java/App.java C:\\Users\\ann\\AppData https://example.com/a?b=Zp3Nc6Hs1Y
        v2.14.0-rc.1+build.5 getElementsByTagNameNS XMLHttpRequest2 parse_utf8_to_i32 MAX_BUFFER_SIZE_64K
        std::vector<int64_t> ann.lee+news@example.com x86_64-unknown-linux-gnu 2026-01-14T09:30:12Z
        Donaudampfschifffahrt 192.168.100.200:8080 2001:db8::8a2e:370:7334 python3.11-minimal +49(0)30-1234567
        feature/PROJ-1234-login Base64Encoder nginx-7c5ddbdf54-x8k2p DE89370400440532013000 Zp3Nc6Hs1Yf";
    let wrong = Vec::from_iter(words.split_whitespace().filter(|word| is_possible_password(word)));
    assert!(wrong.is_empty(), "{wrong:?}");
    assert!(!is_possible_password(&format!("see {RANDOM}")));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 4000, ..ProptestConfig::default() })]

    #[test]
    fn any_text_gives_spans_of_whole_characters(
        text in r#"(password|token|key|Bearer |://|@|mysql -p|curl -u a:|ghp_|ab12cd34|[=:,"'\\\n\t <>|é東🙂]|\\n){0,40}"#,
    ) {
        for found in find(&text) {
            prop_assert!(text.get(found.span).is_some_and(|credential| !credential.is_empty()));
        }
        is_possible_password(&text);
    }
}

#[test]
fn hostile_text_is_read_to_its_end() {
    let pieces = [
        "key=",
        "token='",
        "password=\"",
        "password,a\n",
        "password=a1b2c3</",
        "<token>",
        "://a:",
        "eyJ",
        "curl -u ",
        "mysql ",
        "sk-",
        "Cookie: a=",
        "-----BEGIN PRIVATE KEY-----",
        "otpauth://a?secret=",
        "AKIA",
    ];
    for piece in pieces {
        let text = piece.repeat((1 << 18) / piece.len()) + "\n\nDB_PASSWORD=hunter2";
        assert!(find(&text).any(|found| found.span.end == text.len()), "{piece}");
    }
}
